package org.lotuspick.evaluation;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;

/// A downscaled image, with its labels and detections in thumbnail pixel coordinates.
///
/// @param jpeg Base64-encoded
public record Thumbnail(
    String name,
    int width,
    int height,
    String jpeg,
    List<Overlay> labels,
    @JsonProperty("found") List<Overlay> detections) {
  private static final int MAX_SIZE = 640;

  /// A label or a detection.
  ///
  /// @param truePositive false for a false negative or a false positive
  /// @param runs the mask, as `y, x1, x2` for each pixel run; empty if there is no mask
  public record Overlay(
      String className,
      double score,
      @JsonProperty("right") boolean truePositive,
      Box box,
      List<Integer> runs) {}

  static Thumbnail of(Example example, List<DetectionMatch> matches) {
    Image thumbnailImage = ImageCodec.read(example.image(), Thumbnail::limitSize);
    double scale = (double) thumbnailImage.width() / example.width();
    List<Overlay> labels = new ArrayList<>();
    List<Overlay> detections = new ArrayList<>();
    for (DetectionMatch match : matches) {
      if (match.label() != null) {
        labels.add(createOverlay(match.label(), match.isTruePositive(), scale));
      }
      if (match.detection() != null) {
        detections.add(createOverlay(match.detection(), match.isTruePositive(), scale));
      }
    }
    return new Thumbnail(
        String.valueOf(example.image().getFileName()),
        thumbnailImage.width(),
        thumbnailImage.height(),
        Base64.getEncoder().encodeToString(ImageCodec.encode(thumbnailImage, "jpg")),
        labels,
        detections);
  }

  private static ImageSize limitSize(ImageSize size) {
    boolean isTooLarge = Math.max(size.width(), size.height()) > MAX_SIZE;
    return isTooLarge ? size.scaleToFit(MAX_SIZE, MAX_SIZE) : size;
  }

  private static Overlay createOverlay(Instance instance, boolean truePositive, double scale) {
    List<Integer> runs = new ArrayList<>();
    Mask mask = instance.mask();
    if (mask != null) {
      Box bounds = scaleBox(mask.computeBounds(), scale);
      Mask.fromPredicate(
              (int) bounds.x1(),
              (int) bounds.y1(),
              (int) Math.ceil(bounds.x2()),
              (int) Math.ceil(bounds.y2()),
              (x, y) -> mask.contains((int) ((x + 0.5) / scale), (int) ((y + 0.5) / scale)))
          .forEachRun((y, x1, x2) -> Collections.addAll(runs, y, x1, x2));
    }
    Box box = scaleBox(instance.box(), scale);
    return new Overlay(instance.className(), instance.score(), truePositive, box, runs);
  }

  private static Box scaleBox(Box box, double scale) {
    return new Box(box.x1() * scale, box.y1() * scale, box.x2() * scale, box.y2() * scale);
  }
}
