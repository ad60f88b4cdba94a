/// A frame source for the `.bag` files that librealsense records. It has its own parser, because
/// librealsense crashes on a machine without USB before it opens any file.
package org.lotuspick.bag.internal;
