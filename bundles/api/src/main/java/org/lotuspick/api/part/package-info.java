/// Plug-in naming, discovery and configuration. A part is a service that implements a [Role]
/// interface and is annotated with [Part]; there is no central list of parts.
@Export
@Version("1.1.0")
package org.lotuspick.api.part;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
