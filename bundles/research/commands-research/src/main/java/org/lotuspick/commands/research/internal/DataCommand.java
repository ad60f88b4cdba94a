package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.data.DataConfig;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.data.ImageGridRenderer;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.data.SizeHistograms;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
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
    name = "data",
    summary = "Count a dataset's images and objects, and list every issue in its files",
    example = "data images --out runs/inspect")
public final class DataCommand implements Command {
  private static final long CACHE_BYTES = 128 << 20;

  private final PluginRegistry registry;
  private final DatasetLoader datasetLoader;
  private final RecipeLoader recipeLoader;
  private final ResultVisualizer visualizer;

  @Parameters(paramLabel = "PATH", description = "The dataset directory or file.")
  private Path datasetPath = Path.of("");

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Write labeled samples, an augmented batch and size histograms to DIR.")
  private @Nullable Path outputDirectory;

  @Option(
      names = "--recipe",
      paramLabel = "RECIPE",
      description =
          "Defines the input size, the augmentations and a data section (default: yolov5s).")
  private String recipeName = "yolov5s";

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Set a key; see 'help recipe'.")
  private List<String> settings = new ArrayList<>();

  @Mixin private DataConfigOptions dataOptions = new DataConfigOptions();

  @Activate
  public DataCommand(
      @Reference PluginRegistry registry,
      @Reference DatasetLoader datasetLoader,
      @Reference RecipeLoader recipeLoader,
      @Reference ResultVisualizer visualizer) {
    this.registry = registry;
    this.datasetLoader = datasetLoader;
    this.recipeLoader = recipeLoader;
    this.visualizer = visualizer;
  }

  @Override
  public DatasetReport run(Invocation invocation) {
    Recipe recipe =
        dataOptions.applyTo(
            recipeLoader.loadRecipe(invocation.nameOrPath(recipeName)).withSettings(settings));
    DataConfig dataConfig = DataConfig.of(recipe.values());
    Progress progress = invocation.progress();
    var resolvedDataset =
        datasetLoader.read(datasetPath, dataConfig, dataConfig.hasSplitOptions(), progress);
    Dataset dataset = resolvedDataset.dataset();
    List<Path> visualizationFiles =
        outputDirectory == null
            ? List.of()
            : writeVisualizations(dataset, recipe.toOptions(), outputDirectory, progress);
    return DatasetReport.of(resolvedDataset.format(), dataset, visualizationFiles);
  }

  private List<Path> writeVisualizations(
      Dataset dataset, Options options, Path directory, Progress progress) {
    List<Example> examples = dataset.split(Dataset.ALL);
    if (examples.isEmpty()) {
      progress.note("the dataset has no images to visualize");
      return List.of();
    }
    Path samplesFile = directory.resolve("samples.jpg");
    Path augmentedFile = directory.resolve("augmented.jpg");
    Path histogramFile = directory.resolve("sizes.svg");
    int inputSize = ModelBuilder.getInputSize(options);
    ImageGridRenderer gridRenderer = new ImageGridRenderer(visualizer, dataset.classes());
    ImageCodec.write(samplesFile, gridRenderer.renderExamples(examples));
    List<Example> trainingExamples = dataset.splits().getOrDefault(Dataset.TRAINING, examples);
    try (SampleLoader loader =
        new SampleLoader(
            registry,
            trainingExamples.isEmpty() ? examples : trainingExamples,
            inputSize,
            ModelBuilder.getTileSize(options),
            options.section("augment"),
            CACHE_BYTES)) {
      ImageCodec.write(augmentedFile, gridRenderer.renderBatch(loader));
    }
    AtomicFile.write(
        histogramFile, SizeHistograms.renderSvg(dataset.classes(), examples, inputSize));
    return List.of(samplesFile, augmentedFile, histogramFile);
  }
}
