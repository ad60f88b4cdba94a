/// Cameras, their frames and their poses. Lengths are in meters. A camera's optical frame has x to
/// the right, y down and z forward.
@Export
@Version("1.2.0")
package org.lotuspick.api.camera;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
