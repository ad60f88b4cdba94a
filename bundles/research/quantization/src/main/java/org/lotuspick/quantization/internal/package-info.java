/// Activation calibration, and the selection of the layers to quantize.
package org.lotuspick.quantization.internal;
