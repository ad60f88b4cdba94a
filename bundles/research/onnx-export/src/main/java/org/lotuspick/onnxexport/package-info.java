/// Exports models as ONNX files. A model's graph is first rewritten to decode every candidate of
/// every image, then its constants are folded, and the remaining nodes are translated op by op.
@Export
@Version("1.0.0")
package org.lotuspick.onnxexport;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
