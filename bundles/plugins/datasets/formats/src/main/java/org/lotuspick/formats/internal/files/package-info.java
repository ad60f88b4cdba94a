/// Code shared by the formats: size-limited text and JSON parsing, directory scanning, resolving
/// the image of a label file, and mapping pixel coordinates to that image.
package org.lotuspick.formats.internal.files;
