/// Images and detection results. Coordinates are continuous: pixel (0, 0) covers the square from
/// (0, 0) to (1, 1), so its center is (0.5, 0.5).
@Export
@Version("1.1.0")
package org.lotuspick.api.vision;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
