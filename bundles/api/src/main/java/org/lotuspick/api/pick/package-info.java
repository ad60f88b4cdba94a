/// Converts instances to picking targets. A localization strategy has three steps, each a part: a
/// [Pairing], a [PointLocator] and a [DepthEstimator].
@Export
@Version("1.2.0")
package org.lotuspick.api.pick;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
