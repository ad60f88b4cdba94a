package org.lotuspick.api.pick;

import java.util.List;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.osgi.annotation.versioning.ProviderType;

/// A service for commands and sinks that draws results on a copy of an image.
@ProviderType
public interface ResultVisualizer {
  /// Draws the masks, boxes, class names and scores of `instances`.
  Image drawInstances(Image image, List<Instance> instances);

  /// Draws `instances`, colored by their index in `classes`. A name that no installed font can
  /// render is replaced by that index.
  Image drawInstances(Image image, List<Instance> instances, List<String> classes);

  /// Draws `labels` in their class colors, and ignored labels in gray. Each class name is drawn
  /// once.
  ///
  /// @param title drawn in a corner of the image; may be empty
  Image drawLabels(Image image, List<Label> labels, List<String> classes, String title);

  /// Draws the masks, a line from each grasp point to its fruit, and the positions.
  Image drawPicks(Image image, Picks picks);
}
