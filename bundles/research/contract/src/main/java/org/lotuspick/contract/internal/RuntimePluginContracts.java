package org.lotuspick.contract.internal;

import static org.lotuspick.contract.internal.ContractViolationException.checkCondition;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.vision.Point;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.model.ModelFormat;
import org.lotuspick.support.io.Directories;

/// The contract tests of parts that execute as Java code at run time. Sinks and recorders require a
/// destination, so they are only instantiated.
final class RuntimePluginContracts {
  private static final String UNKNOWN_SOURCE_NAME = "nothing is called this";

  private RuntimePluginContracts() {}

  static void checkAugmentation(PluginRegistry registry, String name) throws IOException {
    Sample sample = SyntheticFixture.createSample();
    Path imageFile = Files.createTempFile("contract-", ".png");
    try {
      ImageCodec.write(imageFile, sample.image());
      List<Example> examples =
          List.of(
              new Example(
                  imageFile,
                  SyntheticFixture.IMAGE_SIZE,
                  SyntheticFixture.IMAGE_SIZE,
                  sample.labels()));
      SampleLoader loader =
          new SampleLoader(
              registry,
              examples,
              SyntheticFixture.IMAGE_SIZE,
              new Options("augment", Map.of(name, Map.of())),
              1 << 20);
      for (int seed = 0; seed < 20; seed++) {
        Sample firstSample = loader.loadSample(0, seed, 0);
        byte[] pixels = firstSample.image().rgb().clone();
        Sample secondSample = loader.loadSample(0, seed, 0);
        checkCondition(
            Arrays.equals(pixels, secondSample.image().rgb())
                && firstSample.labels().equals(secondSample.labels()),
            "the same seed produced different samples: use only context.random(), and never modify the input pixels");
        checkCondition(
            firstSample.labels().stream()
                .map(Label::box)
                .allMatch(box ->
                    box.area() > 0
                        && box.clip(SyntheticFixture.IMAGE_SIZE, SyntheticFixture.IMAGE_SIZE)
                            .equals(box)),
            "a label has zero area, or lies outside the image");
      }
    } finally {
      Files.delete(imageFile);
    }
  }

  static void checkDatasetFormat(DatasetFormat format) throws IOException {
    Path directory = Files.createTempDirectory("contract-");
    try {
      checkCondition(
          !format.recognises(directory), "recognises() returns true for an empty directory");
      format.writer().ifPresent(writer -> checkRoundTrip(format, writer, directory));
    } finally {
      Directories.deleteRecursively(directory);
    }
  }

  static void checkModelFormat(ModelFormat format) throws IOException {
    Path emptyFile = Files.createTempFile("contract-", "");
    try {
      format.readModel(emptyFile);
      checkCondition(false, "readModel() accepts an empty file");
    } catch (BadInputException e) {
      checkCondition(
          String.valueOf(e.getMessage()).contains(emptyFile.toString()),
          "the error of readModel() does not name the file");
    } finally {
      Files.delete(emptyFile);
    }
  }

  private static void checkRoundTrip(DatasetFormat format, DatasetWriter writer, Path directory) {
    Sample sample = SyntheticFixture.createSample();
    Path imageFile = directory.resolve("scene.png");
    ImageCodec.write(imageFile, sample.image());
    DatasetBuilder builder = new DatasetBuilder(directory);
    SyntheticFixture.CLASSES.forEach(name -> builder.classIndex(name, imageFile));
    builder.add(
        Dataset.ALL,
        imageFile,
        SyntheticFixture.IMAGE_SIZE,
        SyntheticFixture.IMAGE_SIZE,
        sample.labels().stream()
            .map(label -> new DatasetBuilder.Entry(label, imageFile, 0))
            .toList());
    Path outputDirectory = directory.resolve("copy");
    DatasetOutput.forCopy(outputDirectory).copy(builder.build(), writer, Progress.SILENT);
    checkCondition(
        format.recognises(outputDirectory),
        "recognises() returns false for the directory that its writer created");
    Dataset loadedDataset = format.read(outputDirectory, Progress.SILENT);
    List<Label> loadedLabels =
        loadedDataset.split(Dataset.ALL).stream()
            .flatMap(example -> example.labels().stream())
            .toList();
    Predicate<Label> isPreserved =
        label ->
            loadedLabels.stream()
                .anyMatch(loadedLabel ->
                    loadedLabel.box().iou(label.box()) > 0.99
                        && loadedDataset
                            .classes()
                            .get(loadedLabel.classIndex())
                            .equals(SyntheticFixture.CLASSES.get(label.classIndex())));
    checkCondition(
        loadedLabels.size() == sample.labels().size()
            && sample.labels().stream().allMatch(isPreserved),
        "the classes or boxes change in a write-read round trip");
  }

  static void checkPairing(Pairing pairing) {
    Pairing.Step step = pairing.prepare(Options.none());
    Pair pair = SyntheticFixture.createPair();
    checkCondition(
        step.pair(List.of(pair.fruit()), List.of(pair.stalk()), null).equals(List.of(pair)),
        "a fruit is not paired with the only stalk, which is adjacent to it");
    checkCondition(
        step.pair(List.of(), List.of(pair.stalk()), null).isEmpty()
            && step.pair(List.of(pair.fruit()), List.of(), null).isEmpty(),
        "pair() returns a pair although fruits or stalks is empty");
  }

  static void checkLocator(PointLocator locator) {
    Pair pair = SyntheticFixture.createPair();
    Optional<Point> graspPoint =
        locator.prepare(Options.none()).locate(pair, null).map(Grip::pickingPoint);
    checkCondition(
        graspPoint
            .filter(point -> pair.stalkMask().contains((int) point.x(), (int) point.y()))
            .isPresent(),
        "the grasp point is outside the mask of a straight stalk");
  }

  static void checkDepthEstimator(DepthEstimator estimator) {
    DepthEstimator.Step step = estimator.prepare(Options.none());
    Pair pair = SyntheticFixture.createPair();
    Grip grip =
        new Grip(
            pair.stalk().box().centre(), pair.fruit().box().centre(), pair.fruit().box().centre());
    checkCondition(
        step.estimate(pair, grip, SyntheticFixture.createDepthImage(0)).isEmpty(),
        "estimate() returns a depth although no pixel has valid depth");
    checkCondition(
        step.estimate(pair, grip, SyntheticFixture.createDepthImage(600)).stream()
            .allMatch(depths -> Math.abs(depths.pickingPoint() - 0.6) < 0.05),
        "estimate() is not within 0.05 m of a uniform depth of 0.6 m");
  }

  static void checkSource(Predicate<String> acceptsSource) {
    checkCondition(
        !acceptsSource.test(UNKNOWN_SOURCE_NAME),
        "accepts() returns true for an arbitrary string, and would shadow the other sources");
  }
}
