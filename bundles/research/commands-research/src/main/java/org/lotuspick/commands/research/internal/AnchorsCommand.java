package org.lotuspick.commands.research.internal;

import static org.lotuspick.model.InferenceIoNames.ANCHORS_PREFIX;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Formatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.vision.Box;
import org.lotuspick.data.DataConfig;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.Usage;
import org.lotuspick.training.TrainingData;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "anchors",
    summary = "Cluster a dataset's boxes, and show how well anchors fit them",
    example = "anchors mlp-yolov5 --data images")
public final class AnchorsCommand implements Command {
  private final RecipeLoader recipeLoader;
  private final ModelBuilder modelBuilder;
  private final DatasetLoader datasetLoader;

  @Parameters(
      paramLabel = "RECIPE",
      arity = "0..1",
      description = "Defines the pyramid levels and input size (default: yolov5s).")
  private String recipeName = "yolov5s";

  @Option(names = "--data", paramLabel = "PATH", required = true, description = "The dataset.")
  private Path datasetPath = Path.of("");

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Set a key; see 'help recipe'.")
  private List<String> settings = new ArrayList<>();

  @Activate
  public AnchorsCommand(
      @Reference RecipeLoader recipeLoader,
      @Reference ModelBuilder modelBuilder,
      @Reference DatasetLoader datasetLoader) {
    this.recipeLoader = recipeLoader;
    this.modelBuilder = modelBuilder;
    this.datasetLoader = datasetLoader;
  }

  /// The fit of one value of `head.anchors` to the training boxes.
  ///
  /// @param matched the fraction of boxes within a factor of 4 of some anchor; the others are never
  ///   assigned during training
  /// @param meanIou the mean IoU of each box with its best anchor
  /// @param levels width and height of each anchor, in pixels
  public record AnchorFit(
      String anchors, double matched, double meanIou, Map<String, List<Double>> levels)
      implements Printable {
    @Override
    public String text() {
      StringBuilder text = new StringBuilder(anchors);
      Formatter formatter = new Formatter(text, Locale.ROOT);
      formatter.format(": %.1f%% of boxes matched, mean IoU %.3f", 100 * matched, meanIou);
      levels.forEach((level, dimensions) -> {
        text.append("\n  ").append(level);
        for (int i = 0; i < dimensions.size(); i += 2) {
          formatter.format("  %.1f x %.1f", dimensions.get(i), dimensions.get(i + 1));
        }
      });
      return text.toString();
    }
  }

  /// The fit of the dataset's k-means anchors and of the COCO anchors.
  public record AnchorComparison(AnchorFit kmeans, AnchorFit coco) implements Printable {
    @Override
    public String text() {
      return kmeans.text() + "\n" + coco.text();
    }
  }

  @Override
  public AnchorComparison run(Invocation invocation) {
    Recipe recipe =
        recipeLoader.loadRecipe(invocation.nameOrPath(recipeName)).withSettings(settings);
    DataConfig dataConfig = DataConfig.of(recipe.values());
    var resolvedDataset =
        datasetLoader.openForTraining(datasetPath, dataConfig, invocation.progress());
    TrainingData trainingData = TrainingData.of(resolvedDataset.dataset(), List.of());
    List<Box> boxes = trainingData.getTrainingBoxes(recipe);
    if (boxes.isEmpty()) {
      throw new BadInputException(datasetPath + ": no training image has a label");
    }
    Function<String, AnchorFit> evaluateAnchors =
        anchorMode -> {
          Recipe variant = recipe.withValue("head.anchors", anchorMode);
          var network = modelBuilder.buildNetwork(variant, trainingData.classNames(), boxes);
          return computeAnchorFit(anchorMode, network.inferenceGraph(), boxes);
        };
    return new AnchorComparison(evaluateAnchors.apply("kmeans"), evaluateAnchors.apply("coco"));
  }

  private static AnchorFit computeAnchorFit(String anchorMode, Graph graph, List<Box> boxes) {
    Map<String, List<Double>> levels = new LinkedHashMap<>();
    graph
        .outputs()
        .forEach((outputName, nodeIndex) -> {
          if (outputName.startsWith(ANCHORS_PREFIX)
              && graph.nodes().get(nodeIndex).op() instanceof Op.Constant anchorSizes) {
            levels.put(outputName.substring(ANCHORS_PREFIX.length()), anchorSizes.values());
          }
        });
    List<Box> anchors =
        levels.values().stream()
            .flatMap(List::stream)
            .gather(Gatherers.windowFixed(2))
            .map(dimensions -> new Box(0, 0, dimensions.get(0), dimensions.get(1)))
            .toList();
    List<Box> boxesAtOrigin =
        boxes.stream().map(box -> new Box(0, 0, box.width(), box.height())).toList();
    long matchedCount =
        boxesAtOrigin.stream()
            .filter(box -> anchors.stream().anyMatch(anchor -> matchesAnchor(box, anchor)))
            .count();
    double meanIou =
        boxesAtOrigin.stream()
            .mapToDouble(box -> anchors.stream().mapToDouble(box::iou).max().orElse(0))
            .average()
            .orElseThrow();
    return new AnchorFit(anchorMode, (double) matchedCount / boxesAtOrigin.size(), meanIou, levels);
  }

  private static boolean matchesAnchor(Box box, Box anchor) {
    return Math.max(box.width() / anchor.width(), anchor.width() / box.width()) < 4
        && Math.max(box.height() / anchor.height(), anchor.height() / box.height()) < 4;
  }
}
