package org.lotuspick.data;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;
import org.lotuspick.imaging.Warps;

/// Caches image crops, decoded at the network's input size.
///
/// Large images and tiles are slow to decode, so they are decoded once into a disk cache. Others
/// are cached in memory. Every crop is sampled equally often, so eviction would not raise the hit
/// rate: crops are retained in order of first access until the budget is exhausted.
final class ImageCache implements AutoCloseable {
  private static final long LARGE_IMAGE_PIXEL_COUNT = 4_000_000;

  private final List<ImageCrop> crops;
  private final int inputSize;
  private final AtomicReferenceArray<@Nullable Sample> memoryCache;
  private final AtomicLong remainingBytes;
  private final DiskCache diskCache = new DiskCache();

  /// @param crops in the order of [ImageCrop#createCrops]
  ImageCache(List<ImageCrop> crops, int inputSize, long budgetBytes) {
    this.crops = List.copyOf(crops);
    this.inputSize = inputSize;
    this.memoryCache = new AtomicReferenceArray<>(crops.size());
    this.remainingBytes = new AtomicLong(budgetBytes);
  }

  static boolean isLarge(Example example) {
    return (long) example.width() * example.height() > LARGE_IMAGE_PIXEL_COUNT;
  }

  int getCropCount() {
    return crops.size();
  }

  /// The crop at `index` with its labels, scaled so that its longer side is `inputSize`.
  Sample getSample(int index) {
    Sample sample = memoryCache.get(index);
    if (sample != null) {
      return sample;
    }
    ImageCrop crop = crops.get(index);
    if (!crop.isFullImage() || isLarge(crop.example())) {
      return new Sample(
          crop.isFullImage() ? getDownscaledImage(index) : getTile(index),
          crop.transformLabels(inputSize));
    }
    sample = new Sample(crop.readImage(inputSize), crop.transformLabels(inputSize));
    int byteCount = sample.image().rgb().length;
    if (remainingBytes.addAndGet(-byteCount) < 0
        || !memoryCache.compareAndSet(index, null, sample)) {
      remainingBytes.addAndGet(byteCount);
    }
    return sample;
  }

  /// The downscaled image of a full-image crop, through the disk cache.
  Image getDownscaledImage(int index) {
    ImageCrop crop = crops.get(index);
    ImageSize scaledSize = crop.getScaledSize(inputSize);
    byte[] rgb = diskCache.get(index).orElse(null);
    if (rgb == null) {
      rgb = crop.readImage(inputSize).rgb();
      diskCache.put(index, rgb);
    }
    return new Image(scaledSize.width(), scaledSize.height(), rgb);
  }

  @Override
  public void close() {
    diskCache.close();
  }

  /// An image's tiles have more pixels in total than the image, so they are cached as JPEG.
  private Image getTile(int index) {
    return ImageCodec.decode(diskCache.get(index).orElseGet(() -> cacheTiles(index)));
  }

  /// Caches all tiles of the image that the tile at `index` belongs to, and returns that tile.
  private byte[] cacheTiles(int index) {
    Image sourceImage = ImageCodec.read(crops.get(index).example().image());
    int firstTileIndex = index;
    while (!crops.get(firstTileIndex - 1).isFullImage()) {
      firstTileIndex--;
    }
    for (int i = firstTileIndex; i < crops.size() && !crops.get(i).isFullImage(); i++) {
      ImageCrop crop = crops.get(i);
      ImageSize scaledSize = crop.getScaledSize(inputSize);
      Image tile =
          Warps.resize(
              Warps.crop(sourceImage, crop.window()), scaledSize.width(), scaledSize.height());
      diskCache.put(i, ImageCodec.encode(tile, "jpg"));
    }
    return diskCache.get(index).orElseThrow();
  }
}
