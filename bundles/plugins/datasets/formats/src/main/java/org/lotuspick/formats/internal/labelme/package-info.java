/// LabelMe's JSON: one file of shapes per image, which may embed the image.
package org.lotuspick.formats.internal.labelme;
