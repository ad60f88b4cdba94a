/// CVAT's own XML export, for images and for video. One file lists every image with its shapes.
package org.lotuspick.formats.internal.cvat;
