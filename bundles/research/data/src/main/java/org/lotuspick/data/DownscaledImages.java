package org.lotuspick.data;

import java.util.List;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;

/// Images for evaluation. Those above four megapixels are decoded at the network's input size,
/// which is several times faster.
public final class DownscaledImages implements AutoCloseable {
  private final List<ImageCrop> crops;
  private final int inputSize;
  private final boolean isCached;
  private final ImageCache cache;

  private DownscaledImages(List<Example> examples, int inputSize, boolean isCached) {
    this.crops = ImageCrop.createCrops(examples, 0);
    this.inputSize = inputSize;
    this.isCached = isCached;
    this.cache = new ImageCache(crops, inputSize, 0);
  }

  /// For images that are each read once.
  ///
  /// @param inputSize the length of the longer side after downscaling; 0 for full resolution
  public static DownscaledImages createWithoutCache(List<Example> examples, int inputSize) {
    return new DownscaledImages(examples, inputSize, false);
  }

  /// For images that are read in every epoch: each downscaled image is decoded only once.
  public static DownscaledImages createWithCache(List<Example> examples, int inputSize) {
    return new DownscaledImages(examples, inputSize, true);
  }

  /// The examples, with sizes and labels that match the images from [#readImage].
  public List<Example> getExamples() {
    return crops.stream()
        .map(crop -> isDownscaled(crop) ? downscaleExample(crop) : crop.example())
        .toList();
  }

  public Image readImage(int index) {
    ImageCrop crop = crops.get(index);
    if (!isDownscaled(crop)) {
      return ImageCodec.read(crop.example().image());
    }
    return isCached ? cache.getDownscaledImage(index) : crop.readImage(inputSize);
  }

  @Override
  public void close() {
    cache.close();
  }

  private boolean isDownscaled(ImageCrop crop) {
    return inputSize > 0 && ImageCache.isLarge(crop.example());
  }

  private Example downscaleExample(ImageCrop crop) {
    ImageSize scaledSize = crop.getScaledSize(inputSize);
    Affine transform = crop.createTransform(inputSize);
    List<Label> labels =
        crop.example().marks().stream().map(label -> label.transform(transform)).toList();
    return new Example(crop.example().image(), scaledSize.width(), scaledSize.height(), labels);
  }
}
