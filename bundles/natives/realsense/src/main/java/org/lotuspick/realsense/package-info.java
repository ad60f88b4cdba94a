/// Runs librealsense in a child process, because it can crash the process that loads it. The child
/// writes messages to its standard output and exits when its standard input is closed.
@Export
@Version("1.0.0")
package org.lotuspick.realsense;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
