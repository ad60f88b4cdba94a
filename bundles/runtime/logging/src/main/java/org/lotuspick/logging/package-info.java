/// Binds a job's log file to its threads. Bundles log through SLF4J, which this bundle exports too.
@Export
@Version("1.0.0")
package org.lotuspick.logging;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
