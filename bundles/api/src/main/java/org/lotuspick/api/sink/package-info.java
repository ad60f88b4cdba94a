/// Destinations for a robot's targets. Each sink runs on its own thread and receives only the
/// latest frame's targets, so it may block without affecting the others.
@Export
@Version("1.2.0")
package org.lotuspick.api.sink;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
