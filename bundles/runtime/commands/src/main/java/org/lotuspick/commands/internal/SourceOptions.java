package org.lotuspick.commands.internal;

import static org.lotuspick.pipeline.PipelineSchema.POSES;
import static org.lotuspick.pipeline.PipelineSchema.SOURCE;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localization.UnknownPoseException;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.shell.Invocation;
import org.lotuspick.support.io.YamlParser;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// The command-line options that select a source, and the loop over its frames.
final class SourceOptions {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
  private static final Duration FRAME_TIMEOUT = Duration.ofSeconds(15);

  private final SourceFactory sourceFactory;

  @Parameters(
      index = "0",
      paramLabel = "SOURCE",
      description = "An image, a directory, a recording, or a name that 'parts source' lists.")
  private String source = "";

  @Option(names = "--frames", paramLabel = "N", description = "Stop after this many frames.")
  private long maxFrameCount = Long.MAX_VALUE;

  @Option(
      names = "--set",
      paramLabel = "PART.KEY=VALUE",
      description = "An option of a part, such as source.seed=7.")
  private Map<String, String> overrides = new LinkedHashMap<>();

  SourceOptions(SourceFactory sourceFactory) {
    this.sourceFactory = sourceFactory;
  }

  /// The sections of the robot's configuration that each command's `--set` takes.
  static List<OptionSpec<Options>> listSections(String commandName) {
    return switch (commandName) {
      case "predict", "calibrate" -> List.of(SOURCE);
      case "record" -> List.of(SOURCE, POSES);
      case "pick" ->
          Stream.concat(
                  Stream.of(SOURCE, POSES, LocalizationStrategy.SCHEMA),
                  LocalizationStrategy.STEPS.stream())
              .toList();
      default -> List.of();
    };
  }

  /// Returns the source's name, or its path resolved against the shell's working directory.
  String resolveName(Invocation invocation) {
    return sourceFactory.resolveSource(source, invocation.folder());
  }

  boolean isCamera(Invocation invocation) {
    return sourceFactory.isCamera(resolveName(invocation));
  }

  /// The values that identify this source in an [org.lotuspick.support.io.Output].
  List<?> getInputs(Invocation invocation) {
    String name = resolveName(invocation);
    Map<String, String> options = new TreeMap<>(overrides);
    options.keySet().removeIf(key -> !key.startsWith("source.") || key.equals("source.frames"));
    return List.of(new File(name).exists() ? Path.of(name) : name, options);
  }

  /// Parses the `--set` values, and rejects keys outside the sections that `commandName` takes.
  ///
  /// @param flagValues the values of other flags by dotted key
  Options parseOverrides(String commandName, Map<String, ?> flagValues) {
    Map<String, @Nullable Object> valuesByKey = new LinkedHashMap<>();
    valuesByKey.putAll(flagValues);
    List<String> prefixes =
        listSections(commandName).stream().map(section -> section.getKey() + ".").toList();
    overrides.forEach((key, value) -> {
      if (prefixes.stream().noneMatch((key + ".")::startsWith)) {
        throw BadInputException.unknown(
            "key", key, prefixes.stream().map(prefix -> prefix + "KEY").toList());
      }
      valuesByKey.put(key, YamlParser.parseValue(value, "--set " + key));
    });
    return PipelineConfig.applyOverrides(new LinkedHashMap<>(), valuesByKey);
  }

  /// Passes each frame to `action`. A frame that is corrupt or has no arm pose is logged and
  /// skipped; the last such error is thrown after the other frames are processed.
  void forEachFrame(Options options, Invocation invocation, Consumer<Frame> action)
      throws InterruptedException {
    if (maxFrameCount < 1) {
      throw new BadInputException("--frames must be 1 or more, not " + maxFrameCount);
    }
    LotusException lastError = null;
    long skippedCount = 0;
    long frameCount = 0;
    try (var streamLease =
        sourceFactory.openFrameStream(resolveName(invocation), options.get(SOURCE))) {
      FrameStream stream = streamLease.part();
      stream.takeNotices().forEach(invocation.progress()::note);
      for (int pollCount = 0; frameCount < maxFrameCount && !stream.ended(); pollCount++) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        if (streamLease.isRevoked() || pollCount > FRAME_TIMEOUT.dividedBy(POLL_INTERVAL)) {
          throw new DeviceUnavailableException(
              source
                  + (streamLease.isRevoked()
                      ? ": its bundle was stopped"
                      : ": timeout: no frame received for %d seconds"
                          .formatted(FRAME_TIMEOUT.toSeconds())));
        }
        Frame frame = null;
        try {
          frame = stream.next(POLL_INTERVAL).orElse(null);
          stream.takeNotices().forEach(invocation.progress()::note);
          if (frame == null) {
            continue;
          }
          action.accept(frame);
        } catch (LotusException e) {
          // An error in `action`, such as a full disk, would recur for every frame.
          if (frame != null && !(e instanceof UnknownPoseException)) {
            throw e;
          }
          if (lastError != null) {
            invocation.progress().note(String.valueOf(lastError.getMessage()));
          }
          lastError = e;
          skippedCount++;
        }
        frameCount++;
        pollCount = 0;
      }
    }
    if (lastError != null) {
      throw frameCount == 1
          ? lastError
          : lastError.withMessage(
              "%s (%d of %d frames skipped)"
                  .formatted(lastError.getMessage(), skippedCount, frameCount));
    }
  }
}
