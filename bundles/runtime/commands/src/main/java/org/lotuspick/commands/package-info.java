/// The command-line options that the commands of both distributions share.
@Export
@Version("1.0.0")
package org.lotuspick.commands;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
