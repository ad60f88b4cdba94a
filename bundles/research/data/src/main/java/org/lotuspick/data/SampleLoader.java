package org.lotuspick.data;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.Warps;

/// Loads augmented training samples. It is thread-safe, and a sample depends only on the arguments
/// of [#loadSample], so a resumed run gets the same data as an uninterrupted one.
public final class SampleLoader implements AutoCloseable {
  private final PluginRegistry registry;
  private final ImageCache imageCache;
  private final int inputSize;

  /// Each augmentation's options as plain data, because [Options] is not thread-safe.
  private final Map<String, Object> optionsByAugmentation = new LinkedHashMap<>();

  /// Creates a loader without tiling.
  public SampleLoader(
      PluginRegistry registry,
      List<Example> examples,
      int inputSize,
      Options augmentOptions,
      long cacheBytes) {
    this(registry, examples, inputSize, 0, augmentOptions, cacheBytes);
  }

  /// @param inputSize the width and height of the network's square input, in pixels
  /// @param tileSize the size of the tiles that are sampled in addition to full images; 0 for none
  /// @param augmentOptions the augmentations in order, each with its options
  /// @param cacheBytes the memory budget for decoded images
  public SampleLoader(
      PluginRegistry registry,
      List<Example> examples,
      int inputSize,
      int tileSize,
      Options augmentOptions,
      long cacheBytes) {
    validateOptions(registry, augmentOptions);
    this.registry = registry;
    this.imageCache =
        new ImageCache(ImageCrop.createCrops(examples, tileSize), inputSize, cacheBytes);
    this.inputSize = inputSize;
    augmentOptions
        .keys()
        .forEach(name -> optionsByAugmentation.put(name, augmentOptions.value(name).orElseThrow()));
  }

  /// Rejects an unknown augmentation or key, or a value out of range.
  public static void validateOptions(PluginRegistry registry, Options augmentOptions) {
    for (String name : augmentOptions.keys()) {
      registry.withPart(
          Augmentation.class, name, part -> part.configure(augmentOptions.section(name)));
    }
    augmentOptions.rejectUnknown();
  }

  /// The number of full images and tiles.
  public int getSampleCount() {
    return imageCache.getCropCount();
  }

  /// Returns a square sample with its labels clipped to it. Its pixels may be shared with the cache
  /// and must not be modified.
  ///
  /// @param index the index of an image or tile, less than [#getSampleCount]
  /// @param progress the completed fraction of the epochs, from 0 to 1
  /// @throws PluginNotFoundException if an augmentation's bundle has been stopped
  public Sample loadSample(int index, long seed, double progress) {
    var random = new SplittableRandom(new SplittableRandom(seed).nextLong() + index);
    Options augmentOptions = new Options("augment", optionsByAugmentation);
    Sample sample = imageCache.getSample(index);
    for (String name : optionsByAugmentation.keySet()) {
      try (Lease<Augmentation> lease = registry.acquireLease(Augmentation.class, name)) {
        AugmentationContext context =
            new AugmentationContext(random.split(), inputSize, progress, imageCache);
        sample = lease.part().configure(augmentOptions.section(name)).apply(sample, context);
      }
    }
    return centerCropOrPad(sample);
  }

  @Override
  public void close() {
    imageCache.close();
  }

  private Sample centerCropOrPad(Sample sample) {
    Image image = sample.image();
    if (image.width() == inputSize && image.height() == inputSize) {
      return sample;
    }
    int left = (inputSize - image.width()) / 2;
    int top = (inputSize - image.height()) / 2;
    return new Sample(
        Warps.placeOnCanvas(image, left, top, inputSize, inputSize),
        sample.transformLabels(Affine.shift(left, top), inputSize, inputSize));
  }

  private record AugmentationContext(
      RandomGenerator random, int size, double progress, ImageCache imageCache)
      implements Augmentation.Context {
    @Override
    public Sample another() {
      return imageCache.getSample(random.nextInt(imageCache.getCropCount()));
    }
  }
}
