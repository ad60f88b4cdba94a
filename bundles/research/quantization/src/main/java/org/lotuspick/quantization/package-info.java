/// Quantizes a model to 8 bits. The result is an ordinary graph with `Quantize` ops before its
/// convolutions; the engine quantizes their weights when it loads them.
@Export
@Version("1.0.0")
package org.lotuspick.quantization;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
