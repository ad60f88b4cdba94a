/// YOLO's dataset layout: one text file of boxes or polygons per image, and a `data.yaml` or
/// `classes.txt` with the class names. YAML values are parsed as plain strings; nothing is
/// executed.
package org.lotuspick.formats.internal.yolo;
