package org.lotuspick.prediction;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.imaging.Tiling;
import org.lotuspick.model.Model;

/// The inference settings of a detector.
///
/// @param confidenceThreshold the lowest score that is kept
/// @param iouThreshold the IoU above which NMS drops the lower-scoring of two boxes of a class
/// @param multiLabel whether a box may be reported for several classes, or only for its top class
/// @param imageSize the longer dimension of the network's input; 0 for the model's training size
/// @param tileSize the size of the tiles that large images are split into; 0 for no tiling, and
///   null for the size that the model was trained with
public record DetectorSettings(
    double confidenceThreshold,
    double iouThreshold,
    boolean multiLabel,
    int imageSize,
    BackendConfig backend,
    @Nullable Integer tileSize) {
  /// The defaults for picking and visualization.
  public static final DetectorSettings PREDICTION_DEFAULTS =
      new DetectorSettings(0.25, 0.45, false, 0, BackendConfig.AUTO, null);

  /// The defaults for precision-recall curves.
  public static final DetectorSettings EVALUATION_DEFAULTS =
      new DetectorSettings(0.001, 0.6, true, 0, BackendConfig.AUTO, null);

  private static final int MAX_IMAGE_SIZE = 8192;

  public DetectorSettings {
    if (!(confidenceThreshold >= 0
        && confidenceThreshold <= 1
        && iouThreshold >= 0
        && iouThreshold <= 1)) {
      throw new BadInputException(
          "the confidence and NMS IoU thresholds must be from 0 to 1, not %s and %s"
              .formatted(confidenceThreshold, iouThreshold));
    }
    if (imageSize < 0 || imageSize > MAX_IMAGE_SIZE) {
      throw new BadInputException(
          "size must be from 1 to %s, or 0 for the model's own, not %s"
              .formatted(MAX_IMAGE_SIZE, imageSize));
    }
  }

  public DetectorSettings withConfidenceThreshold(double value) {
    return new DetectorSettings(value, iouThreshold, multiLabel, imageSize, backend, tileSize);
  }

  public DetectorSettings withIouThreshold(double value) {
    return new DetectorSettings(
        confidenceThreshold, value, multiLabel, imageSize, backend, tileSize);
  }

  public DetectorSettings withImageSize(int value) {
    return new DetectorSettings(
        confidenceThreshold, iouThreshold, multiLabel, value, backend, tileSize);
  }

  public DetectorSettings withPrecision(Precision value) {
    return withBackend(new BackendConfig(backend.engine(), backend.device(), value));
  }

  public DetectorSettings withBackend(BackendConfig value) {
    return new DetectorSettings(
        confidenceThreshold, iouThreshold, multiLabel, imageSize, value, tileSize);
  }

  public DetectorSettings withTileSize(@Nullable Integer value) {
    return new DetectorSettings(
        confidenceThreshold, iouThreshold, multiLabel, imageSize, backend, value);
  }

  /// The tile size that a model with `metadata` runs with; 0 for no tiling.
  public int resolveTileSize(Model.ModelMetadata metadata) {
    return Tiling.validateTileSize(tileSize == null ? metadata.readTileSize() : tileSize);
  }

  /// The notice for the user about a model that was trained on tiles.
  public Optional<String> createTileNotice(Model.ModelMetadata metadata) {
    int effectiveTileSize = resolveTileSize(metadata);
    int trainedSize = metadata.readTileSize();
    if (trainedSize == 0 || Objects.equals(tileSize, trainedSize)) {
      return Optional.empty();
    }
    String suffix =
        effectiveTileSize == trainedSize
            ? ", and runs on such tiles"
            : "; with --tile %d, the object scale differs from that in training"
                .formatted(effectiveTileSize);
    return Optional.of(
        "the model was trained on tiles of %d pixels%s".formatted(trainedSize, suffix));
  }
}
