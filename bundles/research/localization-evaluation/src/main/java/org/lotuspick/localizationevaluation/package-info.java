/// Metrics that need depth: the accuracy of localization strategies, and detections by distance
/// from the camera. Both replay RGB-D directories.
@Export
@Version("1.0.0")
package org.lotuspick.localizationevaluation;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
