/// The roles that form a network, and the [Scope] in which they declare parameters. They are traced
/// once, when a recipe's model is built; their bundles may then start and stop without affecting a
/// job.
@Export
@Version("1.2.0")
package org.lotuspick.api.network;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
