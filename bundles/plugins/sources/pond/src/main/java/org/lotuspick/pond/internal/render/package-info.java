/// A small software renderer: surface meshes share one z-buffer, so color, depth and masks are
/// pixel-aligned. It is independent of the plant models.
package org.lotuspick.pond.internal.render;
