package org.lotuspick.training;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.data.ImageCrop;
import org.lotuspick.imaging.Tiling;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.TrainableModel;

/// A dataset's examples, with class indices in a network's class order.
public record TrainingData(
    List<String> classNames, List<Example> trainingExamples, List<Example> validationExamples) {
  /// Takes the training and validation splits.
  ///
  /// @param preferredOrder the class order to use if it has the same names as `dataset`
  public static TrainingData of(Dataset dataset, List<String> preferredOrder) {
    List<String> datasetClassNames = dataset.classes();
    List<String> classNames =
        datasetClassNames.size() == preferredOrder.size()
                && datasetClassNames.stream()
                    .allMatch(name -> ClassNames.findIndex(preferredOrder, name) >= 0)
            ? preferredOrder
            : datasetClassNames;
    int[] classIndices =
        datasetClassNames.stream()
            .mapToInt(name -> ClassNames.findIndex(classNames, name))
            .toArray();
    UnaryOperator<Example> remapClasses =
        example -> example.renumbered(index -> classIndices[index]);
    return new TrainingData(
        classNames,
        dataset.training().stream().map(remapClasses).toList(),
        dataset.validation().stream().map(remapClasses).toList());
  }

  /// Builds the network of `recipe` for these classes and boxes.
  public TrainableModel buildNetwork(ModelBuilder modelBuilder, Recipe recipe) {
    TrainableModel network =
        modelBuilder.buildNetwork(recipe, classNames, getTrainingBoxes(recipe));
    if (network.toModel().hasMasks()
        && streamTrainingLabels().allMatch(label -> label.region() == null)) {
      throw new BadInputException(
          "the dataset has boxes only, but %s requires masks; train a detector, such as yolov5n"
              .formatted(recipe.name()));
    }
    return network;
  }

  public Stream<Label> streamTrainingLabels() {
    return trainingExamples.stream().flatMap(example -> example.labels().stream());
  }

  /// The training boxes, scaled to the input size of `recipe`.
  public List<Box> getTrainingBoxes(Recipe recipe) {
    int inputSize = ModelBuilder.getInputSize(recipe.toOptions());
    int tileSize = Tiling.validateTileSize(ModelBuilder.getTileSize(recipe.toOptions()));
    return ImageCrop.createCrops(trainingExamples, tileSize).stream()
        .flatMap(crop -> crop.transformLabels(inputSize).stream())
        .map(Label::box)
        .toList();
  }

  /// Changes when an image or label is added, removed or reshaped, but not if the directory moves.
  /// The first half hashes images and boxes, and the second half polygons.
  public String computeFingerprint() {
    CRC32 boxChecksum = new CRC32();
    CRC32 polygonChecksum = new CRC32();
    updateChecksum(boxChecksum, classNames, trainingExamples.size());
    for (Example example :
        Stream.concat(trainingExamples.stream(), validationExamples.stream()).toList()) {
      String fileName = String.valueOf(example.image().getFileName());
      updateChecksum(boxChecksum, fileName, example.width(), example.height());
      for (Label label : example.labels()) {
        Box box = label.box();
        Region region = label.region();
        updateChecksum(boxChecksum, label.classIndex(), box.x1(), box.y1(), box.x2(), box.y2());
        int polygonHash = region == null ? 0 : Arrays.deepHashCode(region.toPolygons().toArray());
        updateChecksum(polygonChecksum, polygonHash);
      }
    }
    return "%08x%08x".formatted(boxChecksum.getValue(), polygonChecksum.getValue());
  }

  private static void updateChecksum(CRC32 checksum, Object... values) {
    checksum.update(Arrays.toString(values).getBytes(StandardCharsets.UTF_8));
  }
}
