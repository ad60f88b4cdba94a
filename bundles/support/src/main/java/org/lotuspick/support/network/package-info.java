/// Layers that several backbones or heads share.
@Export
@Version("1.0.0")
package org.lotuspick.support.network;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
