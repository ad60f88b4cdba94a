/// Image I/O, scaling and warping. OpenCV and FFmpeg run on the calling thread only, and no native
/// memory outlives a call.
@Export
@Version("1.1.0")
package org.lotuspick.imaging;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
