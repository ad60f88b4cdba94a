package org.lotuspick.commands.internal;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameRecorder;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localization.UnknownPoseException;
import org.lotuspick.pipeline.PipelineSchema;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "record",
    summary = "Save any source as an RGB-D directory",
    example = "record pond --frames 30 --out recording")
public final class RecordCommand implements Command {
  private final PluginRegistry registry;
  private final SourceFactory sourceFactory;

  @Mixin private SourceOptions sourceOptions;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      required = true,
      description = "A new or empty directory.")
  private Path outputDirectory = Path.of("");

  @Option(
      names = "--poses",
      paramLabel = "SOURCE",
      description = "Store the arm's pose with each frame, from this file or URL.")
  private @Nullable String poseSource;

  /// The output directory and the number of frames written.
  public record RecordResult(Path folder, int frames) {}

  @Activate
  public RecordCommand(@Reference PluginRegistry registry, @Reference SourceFactory sourceFactory) {
    this.registry = registry;
    this.sourceFactory = sourceFactory;
    sourceOptions = new SourceOptions(sourceFactory);
  }

  @Override
  public RecordResult run(Invocation invocation) throws InterruptedException {
    Options options = sourceOptions.parseOverrides("record", Map.of());
    AtomicInteger frameCount = new AtomicInteger();
    try (Lease<PoseStream> poseLease =
            poseSource == null
                ? null
                : sourceFactory.openPoseStream(
                    invocation.nameOrPath(poseSource), options.get(PipelineSchema.POSES));
        var recorderLease = registry.acquireLease(FrameRecorder.class, "rgbd-folder");
        FrameRecorder.Recording recording = recorderLease.part().start(outputDirectory)) {
      sourceOptions.forEachFrame(
          options,
          invocation,
          frame -> {
            recording.add(poseLease == null ? frame : addArmPose(frame, poseLease.part()));
            frameCount.incrementAndGet();
          });
    }
    return new RecordResult(outputDirectory, frameCount.get());
  }

  private static Frame addArmPose(Frame frame, PoseStream poseStream) {
    Frame frameWithPose =
        frame.withArmPose(
            Optional.ofNullable(frame.time())
                .flatMap(poseStream::at)
                .orElseThrow(() -> new UnknownPoseException(frame)));
    return poseStream.baseFrame().map(frameWithPose::withBaseFrame).orElse(frameWithPose);
  }
}
