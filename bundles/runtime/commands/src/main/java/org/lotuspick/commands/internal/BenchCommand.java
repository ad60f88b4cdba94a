package org.lotuspick.commands.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.commands.DetectorOptions;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "bench",
    summary = "Measure a model's latency, from a decoded image to instances with masks",
    example = "bench runs/first/best.lotus --images images")
public final class BenchCommand implements Command {
  /// Images are decoded before timing, so their total size is limited.
  private static final long MAX_DECODED_BYTES = 512 << 20;

  private final ModelLoader modelLoader;
  private final DetectorFactory detectorFactory;
  private final SourceFactory sourceFactory;

  @Parameters(paramLabel = "MODEL", description = "A .lotus, .pt or .onnx file.")
  private Path modelFile = Path.of("");

  @Option(
      names = "--images",
      paramLabel = "DIR",
      required = true,
      description = "A directory of images.")
  private Path imageDirectory = Path.of("");

  @Option(
      names = "--seconds",
      description = "The measurement duration, after a warm-up of equal length.")
  private double seconds = 3;

  @Option(names = "--confidence", description = "The confidence threshold.")
  private double confidence = DetectorSettings.PREDICTION_DEFAULTS.confidenceThreshold();

  @Mixin private DetectorOptions detectorOptions = new DetectorOptions();

  @Activate
  public BenchCommand(
      @Reference ModelLoader modelLoader,
      @Reference DetectorFactory detectorFactory,
      @Reference SourceFactory sourceFactory) {
    this.modelLoader = modelLoader;
    this.sourceFactory = sourceFactory;
    this.detectorFactory = detectorFactory;
  }

  /// The latency per image.
  ///
  /// @param instances the mean count per image; a model that detects nothing has a lower latency
  /// @param peakMemoryMb the process's peak RSS, including decoded images; null if unavailable
  public record LatencyResult(
      double medianMs,
      double p99Ms,
      int runs,
      int images,
      double instances,
      String engine,
      String precision,
      @Nullable Long peakMemoryMb,
      List<StageTiming> stages) {}

  /// The latency of one inference phase.
  public record StageTiming(String stage, double medianMs, double p99Ms) {}

  @Override
  public LatencyResult run(Invocation invocation) throws InterruptedException {
    DetectorSettings settings =
        detectorOptions.applyTo(
            DetectorSettings.PREDICTION_DEFAULTS.withConfidenceThreshold(confidence));
    InferenceModel model = modelLoader.loadModel(modelFile);
    BackendConfig backend = detectorFactory.resolveBackend(model, settings.backend());
    StageProfiler profiler = new StageProfiler();
    try (Detector detector = detectorFactory.open(model, settings, profiler::recordPhaseEnd)) {
      List<Image> images = readImages(invocation.progress());
      profiler.measureLatency(detector, images, seconds);
      double meanInstanceCount = profiler.measureLatency(detector, images, seconds);
      return new LatencyResult(
          profiler.summarizeTotal().medianMs(),
          profiler.summarizeTotal().p99Ms(),
          profiler.getRunCount(),
          images.size(),
          meanInstanceCount,
          backend.engine(),
          (model.isQuantized() ? "int8+" : "") + backend.precision(),
          readPeakMemoryMb(),
          profiler.summarizePhases());
    }
  }

  private static @Nullable Long readPeakMemoryMb() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
      return lines
          .filter(line -> line.startsWith("VmHWM:"))
          .map(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
          .findFirst()
          .orElse(null);
    } catch (IOException _) {
      return null;
    }
  }

  private List<Image> readImages(Progress progress) throws InterruptedException {
    List<Image> images = new ArrayList<>();
    try (var streamLease =
        sourceFactory.openFrameStream(imageDirectory.toAbsolutePath().toString(), Options.none())) {
      FrameStream stream = streamLease.part();
      for (long byteCount = 0; !stream.ended() && byteCount < MAX_DECODED_BYTES; ) {
        try {
          images.add(stream.next(Duration.ZERO).orElseThrow().colour());
          byteCount += images.getLast().rgb().length;
        } catch (LotusException e) {
          progress.note(e.getMessage() + " (skipped)");
        }
        stream.takeNotices().forEach(progress::note);
      }
      if (!stream.ended()) {
        progress.note(
            "only the first %d images are timed, which fill %d MiB"
                .formatted(images.size(), MAX_DECODED_BYTES >> 20));
      }
    }
    if (images.isEmpty()) {
      throw new BadInputException(imageDirectory + ": no images to time");
    }
    return images;
  }
}
