package org.lotuspick.commands.research.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameRecorder;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.support.io.Directories;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "synth",
    summary = "Write simulated pond scenes as a labeled RGB-D directory",
    example = "synth --out runs/pond --count 20 --seed 1")
public final class SynthCommand implements Command {
  private static final int MAX_SCENE_COUNT = 1_000_000;

  private final PluginRegistry registry;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "A new or empty directory.")
  private Path outputDirectory = Path.of("");

  @Option(names = "--count", paramLabel = "N", description = "The number of scenes (default: 100).")
  private int sceneCount = 100;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Different seeds share no scene (default: 0).")
  private int seed;

  @Option(
      names = "--validation",
      paramLabel = "N",
      description = "Put N more scenes in DIR/val, and the others in DIR/train.")
  private int validationCount;

  @Option(
      names = "--width",
      paramLabel = "N",
      description = "The width of the 16:9 images (default: 1280).")
  private int width = 1280;

  @Option(names = "--ripeness", description = "Label pods as green, half-ripe or ripe.")
  private boolean labelRipeness;

  @Option(
      names = "--close-range",
      description = "Clusters of berries 0.07 to 0.3 m from a D405, instead of lotus pods.")
  private boolean closeRange;

  @Option(
      names = "--moving",
      description = "Record one scene with a moving camera, with timestamps and flange poses.")
  private boolean movingCamera;

  /// The summary of the generated dataset.
  ///
  /// @param instances the number of labeled instances by class
  public record SynthResult(String folder, int images, Map<String, Integer> instances) {}

  @Activate
  public SynthCommand(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public SynthResult run(Invocation invocation) throws IOException, InterruptedException {
    Options commandOptions =
        new Options(
            "", Map.of("--count", sceneCount, "--seed", seed, "--validation", validationCount));
    int totalCount =
        commandOptions.integer("--count", 1, 1, MAX_SCENE_COUNT)
            + commandOptions.integer("--validation", 0, 0, MAX_SCENE_COUNT);
    // Negative seeds are reserved for scenes that are never used in training, such as the demo's.
    Map<String, Object> sourceValues = new LinkedHashMap<>();
    sourceValues.put("seed", commandOptions.integer("--seed", 0, 0, Integer.MAX_VALUE));
    sourceValues.put("frames", totalCount);
    sourceValues.put("width", width);
    sourceValues.put("ripeness", labelRipeness);
    sourceValues.put("closeRange", closeRange);
    if (validationCount > 0) {
      validateSplitOptions();
    }
    Path trainDirectory = validationCount > 0 ? outputDirectory.resolve("train") : outputDirectory;
    Map<String, Integer> instanceCounts = new LinkedHashMap<>();
    try (Lease<FrameSource> pondSource = registry.acquireLease(FrameSource.class, "pond");
        Lease<FrameRecorder> recorder = registry.acquireLease(FrameRecorder.class, "rgbd-folder");
        FrameStream scenes =
            pondSource
                .part()
                .open(movingCamera ? "pond" : "pond-scenes", new Options("", sourceValues));
        var trainRecording = recorder.part().start(trainDirectory);
        var validationRecording =
            validationCount > 0 ? recorder.part().start(outputDirectory.resolve("val")) : null) {
      for (int frameIndex = 0; frameIndex < totalCount; frameIndex++) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        Frame frame = scenes.next(Duration.ZERO).orElseThrow();
        boolean isTraining = frameIndex < sceneCount;
        (isTraining ? trainRecording : requireNonNull(validationRecording)).add(frame);
        GroundTruth groundTruth = requireNonNull(frame.truth());
        groundTruth.classes().forEach(name -> instanceCounts.putIfAbsent(name, 0));
        groundTruth
            .instances()
            .forEach(instance -> instanceCounts.merge(instance.className(), 1, Integer::sum));
        invocation.progress().advance("synth", frameIndex + 1, totalCount, "");
      }
    }
    if (validationCount > 0) {
      // A JSON array is valid YAML, with every name quoted.
      String names = JsonMapper.shared().writeValueAsString(instanceCounts.keySet());
      AtomicFile.write(
          outputDirectory.resolve("data.yaml"),
          "train: train/images\nval: val/images\nnames: %s\n".formatted(names));
    }
    return new SynthResult(outputDirectory.toString(), totalCount, instanceCounts);
  }

  private void validateSplitOptions() {
    if (movingCamera) {
      throw new BadInputException(
          "--moving records one scene, which cannot be split by --validation");
    }
    Directories.requireAbsentOrEmpty(outputDirectory);
  }
}
