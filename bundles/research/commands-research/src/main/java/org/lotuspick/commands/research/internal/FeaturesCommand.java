package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.prediction.FeatureMapVisualizer;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.support.io.Output;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "features",
    summary = "Draw a model's feature maps over an image",
    example = "features runs/first/best.lotus image.jpg --at neck.p2.merge backbone.p5.pool")
public final class FeaturesCommand implements Command {
  private final ModelLoader modelLoader;
  private final Engine engine;

  @Parameters(index = "0", paramLabel = "MODEL", description = "A .lotus or .pt file.")
  private Path modelFile = Path.of("");

  @Parameters(index = "1", paramLabel = "IMAGE", description = "The input image.")
  private Path imageFile = Path.of("");

  @Option(
      names = "--at",
      paramLabel = "SITE",
      arity = "1..*",
      required = true,
      description = "Sites, as 'describe' lists them.")
  private List<String> sites = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The output directory; by default runs/features.")
  private @Nullable Path outputDirectory;

  @Activate
  public FeaturesCommand(
      @Reference ModelLoader modelLoader,
      @Reference(target = Engine.TRAINING_ENGINE_FILTER) Engine engine) {
    this.modelLoader = modelLoader;
    this.engine = engine;
  }

  /// The path of the feature map image of one site.
  public record FeatureMapResult(String site, String picture) {}

  @Override
  public List<FeatureMapResult> run(Invocation invocation) {
    Image image = ImageCodec.read(imageFile);
    Path directory =
        outputDirectory != null ? outputDirectory : invocation.folder().resolve("runs/features");
    Output output = new Output("features", List.of(modelFile, imageFile));
    List<FeatureMapResult> results = new ArrayList<>();
    FeatureMapVisualizer.renderHeatmaps(engine, modelLoader.loadGraphModel(modelFile), image, sites)
        .forEach((site, heatmap) -> {
          String siteName = site.replaceAll("[^\\w.-]", "_");
          Path file =
              directory.resolve(ImageCodec.getFileStem(imageFile) + "." + siteName + ".jpg");
          output.writeJpeg(file, ImageCodec.encode(heatmap, "jpg"));
          results.add(new FeatureMapResult(site, file.toString()));
        });
    return results;
  }
}
