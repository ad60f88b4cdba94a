package org.lotuspick.commands.internal;

import static java.util.Objects.requireNonNull;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.commands.PickClassOptions;
import org.lotuspick.localization.CalibrationFile;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.PickClasses;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localization.TargetLocalizer;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.pipeline.PipelineSchema;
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
    name = "pick",
    summary = "Locate grasp points in images or frames",
    example = "pick images --model best.lotus --fruit strawberry --stalk stem --out picks")
public final class PickCommand implements Command {
  private final PluginRegistry registry;
  private final SourceFactory sourceFactory;

  private final ResultVisualizer visualizer;

  @Mixin private SourceOptions sourceOptions;
  @Mixin private ModelOptions modelOptions;

  @Option(names = "--from-labels", description = "Use the source's labels in place of a model.")
  private boolean fromLabels;

  @Mixin private PickClassOptions classOptions = new PickClassOptions();

  @Mixin private EncodingOptions encodingOptions = new EncodingOptions();

  @Mixin private LocalizationOptions localizationOptions = new LocalizationOptions();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The output directory for annotated images.")
  private @Nullable Path outputDirectory;

  @Activate
  public PickCommand(
      @Reference ModelLoader modelLoader,
      @Reference PluginRegistry registry,
      @Reference SourceFactory sourceFactory,
      @Reference DetectorFactory detectorFactory,
      @Reference ResultVisualizer visualizer) {
    this.registry = registry;
    this.sourceFactory = sourceFactory;
    sourceOptions = new SourceOptions(sourceFactory);
    modelOptions = new ModelOptions(modelLoader, detectorFactory);
    this.visualizer = visualizer;
  }

  @Override
  public @Nullable Object run(Invocation invocation) throws InterruptedException {
    if (fromLabels && modelOptions.hasModelFile()) {
      throw new BadInputException("pick: give --model or --from-labels, not both");
    }
    String poseSource = localizationOptions.poseSource;
    Path calibrationFile = localizationOptions.calibrationFile;
    if (poseSource != null && calibrationFile == null) {
      throw new BadInputException("pick: --poses needs --calibration");
    }
    Options options =
        sourceOptions.parseOverrides("pick", localizationOptions.collectStrategyOverrides());
    LocalizationStrategy strategy =
        LocalizationStrategy.read(registry, options.get(LocalizationStrategy.SCHEMA));
    HandEyeCalibration calibration =
        calibrationFile == null ? null : CalibrationFile.readCalibration(calibrationFile);
    boolean isLiveCamera = sourceOptions.isCamera(invocation);
    var imageOutput =
        new ImageOutputDirectory(
            outputDirectory, "-picks", "pick", sourceOptions.getInputs(invocation));
    Charset encoding = encodingOptions.resolveEncoding(fromLabels, "--from-labels");
    var groundTruthLookup = new GroundTruthLookup(registry, encoding, invocation.progress());
    try (Detector detector =
            fromLabels ? null : modelOptions.openDetector(isLiveCamera, invocation);
        Lease<PoseStream> poseLease =
            poseSource == null
                ? null
                : sourceFactory.openPoseStream(
                    invocation.nameOrPath(poseSource),
                    options.get(PipelineSchema.POSES),
                    requireNonNull(calibration))) {
      if (detector != null && !detector.hasMasks()) {
        throw new BadInputException("pick needs masks, but this model predicts only boxes");
      }
      TargetLocalizer localizer =
          new TargetLocalizer(registry, calibration, poseLease == null ? null : poseLease.part());
      List<String> fruitClasses = classOptions.getFruitClasses();
      Set<String> loggedNotices = new HashSet<>();
      sourceOptions.forEachFrame(
          options,
          invocation,
          frame -> {
            GroundTruth detections =
                detector == null
                    ? requireMasks(groundTruthLookup.findGroundTruth(frame), frame)
                    : new GroundTruth(
                        detector.classNames(), detector.detect(frame.colour()), null, List.of());
            PickClasses pickClasses =
                PickClasses.resolve(
                    detections.classes(), fruitClasses, classOptions.getStalkClass());
            pickClasses
                .getNotice()
                .filter(loggedNotices::add)
                .ifPresent(invocation.progress()::note);
            Picks picks =
                localizer.localizeTargets(frame, detections.instances(), pickClasses, strategy);
            imageOutput.saveImage(frame, () -> visualizer.drawPicks(frame.colour(), picks));
            invocation.emit(new FrameTargetsReport(picks));
          });
    }
    return null;
  }

  private static GroundTruth requireMasks(GroundTruth groundTruth, Frame frame) {
    if (!groundTruth.instances().isEmpty()
        && groundTruth.instances().stream().allMatch(instance -> instance.mask() == null)) {
      throw new BadInputException(frame.name() + ": pick needs polygons, but its labels are boxes");
    }
    return groundTruth;
  }
}
