/// A reader for PyTorch files that executes no code, and the mapping of their tensors to recipes.
package org.lotuspick.pytorchimport.internal;
