/// Inference from an image to instances. The network computes the candidates, NMS selects the
/// detections, and only then are prototypes computed, around those detections alone.
@Export
@Version("1.0.0")
package org.lotuspick.prediction;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
