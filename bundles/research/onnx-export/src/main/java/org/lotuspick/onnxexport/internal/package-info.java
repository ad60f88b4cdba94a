/// The graph rewrites that precede an export.
package org.lotuspick.onnxexport.internal;
