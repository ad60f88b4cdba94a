/// Loads training samples from a path. [DatasetLoader] detects a dataset's format and rejects
/// invalid labels; [SampleLoader] decodes, caches and augments its images.
@Export
@Version("1.0.0")
package org.lotuspick.data;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
