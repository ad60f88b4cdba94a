package org.lotuspick.commands.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.part.Options;
import org.lotuspick.commands.PickClassOptions;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.pipeline.PipelineConfig.SinkConfig;
import org.lotuspick.pipeline.PipelineService;
import org.lotuspick.pipeline.PipelineStatus;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.RemoteShell;
import org.lotuspick.shell.Usage;
import org.lotuspick.support.io.YamlParser;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "robot start",
    summary = "Stream targets from a camera or a recording to the sinks",
    example = "robot start pond --sink page")
public final class RobotStartCommand implements Command {
  private final PipelineService pipeline;
  private final SourceFactory sourceFactory;
  private final RemoteShell remoteShell;

  @Parameters(
      paramLabel = "SOURCE",
      arity = "0..1",
      description = "A camera, a recording or 'pond'. Default: realsense.")
  private @Nullable String source;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A YAML file with any of the settings. Flags override it.")
  private @Nullable Path configFile;

  @Option(
      names = "--model",
      paramLabel = "MODEL",
      description = "A .lotus, .pt or .onnx file. Only a live camera has no default.")
  private @Nullable Path modelFile;

  @Option(
      names = "--nms-iou",
      paramLabel = "IOU",
      description = "Sets nmsIou, the IoU threshold of NMS.")
  private @Nullable Double nmsIouThreshold;

  @Mixin private LocalizationOptions localizationOptions = new LocalizationOptions();

  @Mixin private PickClassOptions classOptions = new PickClassOptions();

  @Option(
      names = "--sink",
      paramLabel = "NAME",
      split = ",",
      description =
          "The sinks that receive targets; see 'parts sink'. Default, outside a shell: jsonl.")
  private @Nullable List<String> sinkNames;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Any key that 'help robot' lists, such as sinks.jsonl.file=targets.jsonl.")
  private Map<String, String> overrides = new LinkedHashMap<>();

  @Option(names = "--wait", description = "In a shell, return only when the robot has stopped.")
  private boolean waitForCompletion;

  @Activate
  public RobotStartCommand(
      @Reference PipelineService pipeline,
      @Reference SourceFactory sourceFactory,
      @Reference RemoteShell remoteShell) {
    this.pipeline = pipeline;
    this.sourceFactory = sourceFactory;
    this.remoteShell = remoteShell;
  }

  @Override
  public @Nullable Object run(Invocation invocation) throws IOException, InterruptedException {
    PipelineConfig configuration =
        PipelineConfig.read(configFile, collectOverrides(invocation), invocation.folder());
    if (configuration.sinks().isEmpty() && invocation.alone()) {
      configuration =
          configuration.withSinks(List.of(new SinkConfig("jsonl", "jsonl", Options.none())));
    }
    boolean isLiveCamera =
        sourceFactory.isCamera(
            configuration.source().resolve(sourceFactory, configuration.baseDirectory()).name());
    Progress progress = invocation.progress();
    pipeline.start(
        configuration,
        ModelOptions.resolveModelFile(configuration.modelFile(), isLiveCamera, invocation),
        progress);
    if (!invocation.alone()) {
      return waitForCompletion ? awaitCompletion() : pipeline.getStatus();
    }
    pipeline.getStatus().sinks().stream()
        .filter(sink -> sink.destination().startsWith("http"))
        .forEach(sink -> progress.note("open " + sink.destination()));
    try (Closeable _ = startRemoteShell(progress)) {
      awaitCompletion();
      return null;
    }
  }

  /// Throws if a recording finished with frames that failed or that a sink dropped.
  private PipelineStatus awaitCompletion() throws InterruptedException {
    PipelineStatus finalStatus = pipeline.awaitCompletion();
    long droppedCount =
        finalStatus.sinks().stream().mapToLong(PipelineStatus.SinkStatus::dropped).sum();
    if (finalStatus.state().equals("ended") && finalStatus.failed() + droppedCount > 0) {
      throw new BadInputException(
          "%s: %d frames failed, and %d did not reach a sink"
              .formatted(finalStatus.source(), finalStatus.failed(), droppedCount));
    }
    return finalStatus;
  }

  /// A second robot on one machine runs without `attach`, unless it has a socket of its own.
  private Closeable startRemoteShell(Progress progress) {
    try {
      return remoteShell.listen();
    } catch (BadInputException e) {
      progress.note("attach cannot reach this robot: " + e.getMessage());
      return () -> {};
    }
  }

  /// Converts the options to configuration keys. Paths are made absolute, since relative paths
  /// would resolve against the configuration file's directory.
  private Map<String, @Nullable Object> collectOverrides(Invocation invocation) {
    UnaryOperator<String> resolveSource =
        name -> sourceFactory.resolveSource(name, invocation.folder());
    Map<String, @Nullable Object> valuesByKey = localizationOptions.collectStrategyOverrides();
    String poseSource = localizationOptions.poseSource;
    Path calibrationFile = localizationOptions.calibrationFile;
    valuesByKey.put("source.use", source == null ? null : resolveSource.apply(source));
    valuesByKey.put("poses.use", poseSource == null ? null : resolveSource.apply(poseSource));
    valuesByKey.put("model", modelFile == null ? null : modelFile.toAbsolutePath().toString());
    valuesByKey.put(
        "calibration",
        calibrationFile == null ? null : calibrationFile.toAbsolutePath().toString());
    valuesByKey.put("nmsIou", nmsIouThreshold);
    valuesByKey.put(
        "fruit", classOptions.getFruitClasses().isEmpty() ? null : classOptions.getFruitClasses());
    valuesByKey.put("stalk", classOptions.getStalkClass());
    valuesByKey.put("sinks", sinkNames);
    valuesByKey.values().removeIf(Objects::isNull);
    overrides.forEach(
        (key, value) -> valuesByKey.put(key, YamlParser.parseValue(value, "--set " + key)));
    return valuesByKey;
  }
}
