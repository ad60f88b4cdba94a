/// The blocks of YOLO11 and YOLO26. The C3k2 variants share C2f's structure, and differ in the unit
/// that they chain.
package org.lotuspick.c3k2.internal;
