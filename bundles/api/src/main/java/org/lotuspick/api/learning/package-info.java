/// The roles for training: losses and optimizers. Like layers, they are written with symbolic
/// tensors and traced once.
@Export
@Version("1.1.0")
package org.lotuspick.api.learning;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
