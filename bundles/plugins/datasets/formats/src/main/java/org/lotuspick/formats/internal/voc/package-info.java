/// Pascal VOC's XML, as LabelImg, CVAT, Roboflow and Label Studio write it: one file of boxes per
/// image. A DOCTYPE is rejected, so no entity is ever resolved.
package org.lotuspick.formats.internal.voc;
