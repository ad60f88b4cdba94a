package org.lotuspick.commands.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.PickClasses;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localization.TargetLocalizer;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.prediction.DetectorFactory;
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
    name = "demo",
    summary = "Pick lotus pods in simulated scenes with the bundled model",
    example = "demo")
public final class DemoCommand implements Command {
  /// `synth` rejects negative seeds, so no model has been trained on these scenes.
  private static final int SEED = -1;

  private static final int SCENE_COUNT = 4;

  private final PluginRegistry registry;
  private final SourceFactory sourceFactory;

  private final ResultVisualizer visualizer;

  @Mixin private ModelOptions modelOptions;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      defaultValue = "runs/demo",
      description = "The output directory for annotated images. Default: ${DEFAULT-VALUE}.")
  private Path outputDirectory = Path.of("");

  @Activate
  public DemoCommand(
      @Reference ModelLoader modelLoader,
      @Reference PluginRegistry registry,
      @Reference SourceFactory sourceFactory,
      @Reference DetectorFactory detectorFactory,
      @Reference ResultVisualizer visualizer) {
    this.registry = registry;
    this.sourceFactory = sourceFactory;
    modelOptions = new ModelOptions(modelLoader, detectorFactory);
    this.visualizer = visualizer;
  }

  @Override
  public @Nullable Object run(Invocation invocation) throws InterruptedException {
    LocalizationStrategy strategy =
        LocalizationStrategy.fromName(registry, LocalizationStrategy.DEFAULT_NAME);
    var imageOutput = new ImageOutputDirectory(outputDirectory, "-picks", "demo", List.of());
    TargetLocalizer localizer = new TargetLocalizer(registry);
    Options sourceOptions = new Options("source", Map.of("seed", SEED, "frames", SCENE_COUNT));
    try (Detector detector = modelOptions.openDetector(false, invocation);
        var streamLease = sourceFactory.openFrameStream("pond-scenes", sourceOptions)) {
      PickClasses pickClasses = PickClasses.resolve(detector.classNames(), List.of(), null);
      while (!streamLease.part().ended()) {
        Frame frame = streamLease.part().next(Duration.ZERO).orElseThrow();
        Picks picks =
            localizer.localizeTargets(
                frame, detector.detect(frame.colour()), pickClasses, strategy);
        imageOutput.saveImage(frame, () -> visualizer.drawPicks(frame.colour(), picks));
        invocation.emit(new FrameTargetsReport(picks));
      }
    }
    invocation.progress().note("the annotated images are in " + outputDirectory);
    return null;
  }
}
