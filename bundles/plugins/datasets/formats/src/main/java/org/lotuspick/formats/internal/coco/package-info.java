/// COCO's JSON: one file per split, with boxes, polygons and RLE masks. It is streamed one
/// annotation at a time.
package org.lotuspick.formats.internal.coco;
