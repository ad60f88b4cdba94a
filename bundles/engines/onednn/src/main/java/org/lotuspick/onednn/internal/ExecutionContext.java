package org.lotuspick.onednn.internal;

import org.lotuspick.dnnl.DnnlLibrary;

/// The library, thread count and floating-point type of a session.
///
/// @param floatEncoding the encoding of feature maps that are not quantized
record ExecutionContext(DnnlLibrary library, int threadCount, TensorEncoding floatEncoding) {}
