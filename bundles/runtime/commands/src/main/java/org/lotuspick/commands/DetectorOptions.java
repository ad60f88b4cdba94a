package org.lotuspick.commands;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorSettings;
import picocli.CommandLine.Option;

/// The command-line options for inference: input size, tiling, NMS, precision, device and engine.
public final class DetectorOptions {
  @Option(
      names = "--size",
      paramLabel = "N",
      description = "The longer side of the network's input. Default: the model's own.")
  private int inputSize;

  @Option(
      names = "--tile",
      paramLabel = "N",
      description = "Also run on overlapping tiles of N pixels; 0 for none. Default: as trained.")
  private @Nullable Integer tileSize;

  @Option(
      names = "--nms-iou",
      paramLabel = "IOU",
      description = "The IoU threshold of non-maximum suppression (NMS).")
  private @Nullable Double nmsIouThreshold;

  @Option(
      names = "--precision",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
  private Precision precision = Precision.AUTO;

  @Option(
      names = "--device",
      paramLabel = "NAME",
      description = "auto, cpu, cuda or cuda:N. Default: a GPU where one can be used.")
  private Device device = Device.AUTO;

  @Option(
      names = "--engine",
      paramLabel = "NAME",
      description = "An engine that 'parts' lists. Default: the fastest one for the device.")
  private String engineName = BackendConfig.AUTO_ENGINE;

  /// Returns a copy of `settings` with these options applied.
  public DetectorSettings applyTo(DetectorSettings settings) {
    return settings
        .withImageSize(inputSize)
        .withTileSize(tileSize)
        .withIouThreshold(Objects.requireNonNullElse(nmsIouThreshold, settings.iouThreshold()))
        .withBackend(new BackendConfig(engineName, device, precision));
  }
}
