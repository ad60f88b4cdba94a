/// Algorithms on masks and boxes: COCO's run-length encoding, polygon simplification and a spatial
/// index.
@Export
@Version("1.0.0")
package org.lotuspick.support.geometry;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
