/// MLP-YOLOv5's last backbone stage. Pixels are tokens, so its linear layers are 1x1 convolutions.
package org.lotuspick.c3tr.internal;
