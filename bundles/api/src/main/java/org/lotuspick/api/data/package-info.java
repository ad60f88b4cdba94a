/// Labeled images, which a [DatasetFormat] reads and an [Augmentation] transforms. Labels are in
/// pixels after EXIF orientation, and masks are stored as polygons, never as bitmaps.
@Export
@Version("1.2.0")
package org.lotuspick.api.data;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
