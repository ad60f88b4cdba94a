/// Label Studio's own JSON export: a list of tasks, each with an image and its annotations.
/// Coordinates are percentages of the upright image, as the browser displayed it.
package org.lotuspick.formats.internal.labelstudio;
