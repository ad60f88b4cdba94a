/// Types common to all jobs: input errors, progress reporting and atomic file output.
@Export
@Version("1.2.0")
package org.lotuspick.api;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
