/// Imports pretrained weights from PyTorch files. A checkpoint is a pickle, which is executable; it
/// is parsed as data only, and no class or function that it references is loaded or called.
@Export
@Version("1.0.0")
package org.lotuspick.pytorchimport;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
