/// Computes picking targets from frames and instances. [SourceFactory] opens a stream, and one
/// [TargetLocalizer] per stream applies a [LocalizationStrategy] to its frames.
@Export
@Version("1.0.0")
package org.lotuspick.localization;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
