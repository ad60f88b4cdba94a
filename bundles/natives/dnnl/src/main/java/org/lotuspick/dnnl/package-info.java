/// oneDNN's primitives, described by value objects. The C library comes from bytedeco's build and
/// is called directly: bytedeco's own binding needs OpenCL, takes 0.2 s to load and cannot set the
/// thread count.
@Export
@Version("1.0.0")
package org.lotuspick.dnnl;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
