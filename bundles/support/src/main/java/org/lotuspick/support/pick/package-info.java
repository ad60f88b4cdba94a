/// What localization strategies, pose sources and sinks share: the geometry of a fruit and its
/// stalk, pose interpolation, and the JSON form of targets.
@Export
@Version("1.0.0")
package org.lotuspick.support.pick;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
