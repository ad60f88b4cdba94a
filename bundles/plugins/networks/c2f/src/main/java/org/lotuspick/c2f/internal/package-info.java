/// The stage block of YOLOv8's backbone and neck. Unlike C3, it concatenates all bottlenecks.
package org.lotuspick.c2f.internal;
