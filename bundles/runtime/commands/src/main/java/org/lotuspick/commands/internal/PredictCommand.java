package org.lotuspick.commands.internal;

import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.TextTable;
import org.lotuspick.shell.Usage;
import org.lotuspick.support.pick.TargetJson;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "predict",
    summary = "Detect objects in images or frames",
    example = "predict images --model best.lotus --out predictions")
public final class PredictCommand implements Command {
  private final PluginRegistry registry;

  private final ResultVisualizer visualizer;

  @Mixin private SourceOptions sourceOptions;
  @Mixin private ModelOptions modelOptions;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The output directory for annotated images or, with --save, images and labels.")
  private @Nullable Path outputDirectory;

  @Option(
      names = "--save",
      paramLabel = "FORMAT",
      description =
          "Write labelme, yolo, coco or voc labels to correct; no label file is replaced.")
  private @Nullable String labelFormat;

  @Mixin private EncodingOptions encodingOptions = new EncodingOptions();

  /// The detections in one frame.
  public record Prediction(String source, int width, int height, List<Instance> instances)
      implements Printable {
    @JsonValue
    public Map<String, Object> toJson() {
      Map<String, Object> json = new LinkedHashMap<>();
      json.put("source", source);
      json.put("width", width);
      json.put("height", height);
      json.put("instances", instances.stream().map(TargetJson::of).toList());
      return json;
    }

    @Override
    public String text() {
      TextTable table = new TextTable("class", "score", "x1", "y1", "x2", "y2");
      for (Instance instance : instances) {
        Box box = instance.box();
        table.addRow(
            instance.className(),
            String.format(Locale.ROOT, "%.2f", instance.score()),
            Math.round(box.x1()),
            Math.round(box.y1()),
            Math.round(box.x2()),
            Math.round(box.y2()));
      }
      return instances.isEmpty()
          ? source + ": no detections"
          : "%s: %s detected\n%s"
              .formatted(source, instances.size(), table.toString().indent(2).stripTrailing());
    }
  }

  @Activate
  public PredictCommand(
      @Reference ModelLoader modelLoader,
      @Reference PluginRegistry registry,
      @Reference SourceFactory sourceFactory,
      @Reference DetectorFactory detectorFactory,
      @Reference ResultVisualizer visualizer) {
    this.registry = registry;
    sourceOptions = new SourceOptions(sourceFactory);
    modelOptions = new ModelOptions(modelLoader, detectorFactory);
    this.visualizer = visualizer;
  }

  @Override
  public @Nullable Object run(Invocation invocation) throws InterruptedException {
    Options options = sourceOptions.parseOverrides("predict", Map.of());
    Charset encoding = encodingOptions.resolveEncoding(labelFormat != null, "--save");

    Path imageDirectory = labelFormat == null ? outputDirectory : null;
    var imageOutput =
        new ImageOutputDirectory(
            imageDirectory, "-found", "predict", sourceOptions.getInputs(invocation));
    try (Detector detector =
            modelOptions.openDetector(sourceOptions.isCamera(invocation), invocation);
        PseudoLabelWriter labelWriter =
            labelFormat == null
                ? null
                : new PseudoLabelWriter(
                    registry,
                    labelFormat,
                    Path.of(sourceOptions.resolveName(invocation)),
                    outputDirectory,
                    encoding,
                    detector.classNames(),
                    invocation.progress())) {
      sourceOptions.forEachFrame(
          options,
          invocation,
          frame -> {
            if (labelWriter != null && labelWriter.isOutputCopy(frame)) {
              return;
            }
            Image image = frame.colour();
            List<Instance> instances = detector.detect(image);
            if (labelWriter != null) {
              labelWriter.addFrame(frame, instances);
            }
            imageOutput.saveImage(
                frame, () -> visualizer.drawInstances(image, instances, detector.classNames()));
            invocation.emit(new Prediction(frame.name(), image.width(), image.height(), instances));
          });
    }
    return null;
  }
}
