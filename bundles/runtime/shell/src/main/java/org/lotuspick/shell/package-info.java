/// The API for adding commands. A bundle registers a [Command] service; option parsing, help,
/// completion, printing, progress and exit status are provided, without a central command list.
@Export
@Version("1.0.0")
package org.lotuspick.shell;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
