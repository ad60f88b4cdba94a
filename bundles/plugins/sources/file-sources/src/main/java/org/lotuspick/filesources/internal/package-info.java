/// Frame sources for an image, an image directory or an RGB-D directory, the RGB-D recorder, and
/// end-effector poses from a file. Each file type of an RGB-D directory has one class that reads
/// and writes it.
package org.lotuspick.filesources.internal;
