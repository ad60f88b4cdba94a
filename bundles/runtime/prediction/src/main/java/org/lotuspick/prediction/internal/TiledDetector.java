package org.lotuspick.prediction.internal;

import java.util.List;
import org.lotuspick.api.Progress;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.imaging.Tiling;
import org.lotuspick.imaging.Warps;

/// Runs a detector on overlapping tiles and on the full image, so that small objects keep their
/// resolution and large objects are not truncated.
final class TiledDetector implements Detector {
  /// From this tile count on, an image is slow enough to log a notice first.
  private static final int MIN_TILE_COUNT_FOR_NOTICE = 1000;

  private final Detector detector;
  private final int tileSize;
  private final Progress progress;
  private boolean isNoticeLogged;

  private TiledDetector(Detector detector, int tileSize, Progress progress) {
    this.detector = detector;
    this.tileSize = tileSize;
    this.progress = progress;
  }

  /// @param tileSize in pixels; 0 returns `detector` itself
  static Detector wrapDetector(Detector detector, int tileSize) {
    return tileSize == 0 ? detector : new TiledDetector(detector, tileSize, Progress.SILENT);
  }

  @Override
  public List<String> classNames() {
    return detector.classNames();
  }

  @Override
  public boolean hasMasks() {
    return detector.hasMasks();
  }

  @Override
  public int tileSize() {
    return tileSize;
  }

  @Override
  public Detector withProgress(Progress progress) {
    return new TiledDetector(detector, tileSize, progress);
  }

  @Override
  public List<Instance> detect(Image image) {
    Tiling tiling = new Tiling(image.width(), image.height(), tileSize);
    List<Box> tiles = tiling.listTiles();
    if (tiles.size() >= MIN_TILE_COUNT_FOR_NOTICE && !isNoticeLogged) {
      isNoticeLogged = true;
      progress.note(
          "an image of %d x %d has %d tiles of %d pixels, and the model runs on each"
              .formatted(image.width(), image.height(), tiles.size(), tileSize));
    }
    List<Instance> fullImageInstances = detector.detect(image);
    if (tiles.isEmpty()) {
      return fullImageInstances;
    }
    TileMerger merger = new TileMerger(tiling);
    merger.addDetections(tiling.getImageBounds(), fullImageInstances);
    for (int i = 0; i < tiles.size(); i++) {
      merger.addDetections(tiles.get(i), detector.detect(Warps.crop(image, tiles.get(i))));
      progress.advance("tiles", i + 1, tiles.size(), "");
    }
    return merger.mergeDetections();
  }

  @Override
  public void close() {
    detector.close();
  }
}
