package org.lotuspick.data;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;
import org.lotuspick.imaging.Tiling;

/// The region of an image that is used as a training input: the full image or a tile.
public record ImageCrop(Example example, Box window) {
  /// Lists each full image, followed by its tiles.
  ///
  /// @param tileSize the width and height of a tile in pixels; 0 for no tiles
  public static List<ImageCrop> createCrops(List<Example> examples, int tileSize) {
    List<ImageCrop> crops = new ArrayList<>();
    for (Example example : examples) {
      crops.add(new ImageCrop(example, new Box(0, 0, example.width(), example.height())));
      if (tileSize > 0) {
        new Tiling(example.width(), example.height(), tileSize)
            .listTiles()
            .forEach(window -> crops.add(new ImageCrop(example, window)));
      }
    }
    return crops;
  }

  boolean isFullImage() {
    return window.width() == example.width() && window.height() == example.height();
  }

  /// The crop's size after scaling its longer side to `inputSize`.
  ImageSize getScaledSize(int inputSize) {
    return getSize().scaleToFit(inputSize, inputSize);
  }

  private ImageSize getSize() {
    return new ImageSize((int) window.width(), (int) window.height());
  }

  /// Reads a full-image crop, with its longer side scaled to `inputSize`.
  Image readImage(int inputSize) {
    return ImageCodec.read(example.image(), _ -> getScaledSize(inputSize));
  }

  /// The transform from image pixels to crop pixels, with the longer side scaled to `inputSize`.
  Affine createTransform(int inputSize) {
    return Affine.shift(-window.x1(), -window.y1())
        .then(getSize().createScale(getScaledSize(inputSize)));
  }

  /// The labels in crop pixels, with the longer side scaled to `inputSize`.
  public List<Label> transformLabels(int inputSize) {
    ImageSize scaledSize = getScaledSize(inputSize);
    Affine transform = createTransform(inputSize);
    return isFullImage()
        ? example.labels().stream().map(label -> label.transform(transform)).toList()
        : Sample.transformLabels(
            example.labels(), transform, scaledSize.width(), scaledSize.height());
  }
}
