/// Hand-eye calibration from chessboard images and the flange pose of each. OpenCV detects the
/// corners and solves the equations; this package validates the result.
@Export
@Version("1.0.0")
package org.lotuspick.calibration;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
