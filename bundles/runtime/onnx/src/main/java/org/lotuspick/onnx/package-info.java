/// The ONNX file format. It translates tensor graphs op by op, for export and for ONNX Runtime, and
/// validates files of other tools before a runtime reads them.
@Export
@Version("1.0.0")
package org.lotuspick.onnx;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
