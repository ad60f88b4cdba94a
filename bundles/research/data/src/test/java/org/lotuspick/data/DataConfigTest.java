package org.lotuspick.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Image;
import org.lotuspick.data.internal.DefaultDatasetLoader;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.testkit.TestParts;

class DataConfigTest {
  private static final Progress SILENT = Progress.SILENT;

  private final DatasetLoader datasetLoader = new DefaultDatasetLoader(TestParts.fromClassPath());

  @TempDir Path root;

  private int imageCount;

  /// Writes distinct images, each with one object of each of four classes.
  private Path writeExamples(String directory, String namePattern, int startIndex, int endIndex)
      throws IOException {
    AtomicFile.write(
        root.resolve(directory).resolve("classes.txt"), "green\nhalf ripe\nripe\nstalk");
    for (int i = startIndex; i < endIndex; i++) {
      String name = String.format(Locale.ROOT, namePattern, i / 10, i % 10);
      Path image = root.resolve(directory).resolve(name + ".bmp");
      Files.createDirectories(image.getParent());
      Files.write(image, ImageCodec.encode(Image.filled(8, 8, imageCount++), "bmp"));
      Files.writeString(
          root.resolve(directory).resolve(name + ".txt"),
          "0 .1 .5 .2 .2\n1 .3 .5 .2 .2\n2 .5 .5 .2 .2\n3 .7 .5 .2 .2");
    }
    return root.resolve(directory);
  }

  private DatasetLoader.ResolvedDataset openForTraining(Path path, Map<String, Object> options) {
    return datasetLoader.openForTraining(path, DataConfig.of(Map.of("data", options)), SILENT);
  }

  private Dataset openForEvaluation(Path path, DatasetLoader.ResolvedDataset trainingData) {
    return datasetLoader.openForModel(
        path, Map.of("data", trainingData.config().properties()), SILENT);
  }

  private static List<String> getImageStems(List<Example> examples) {
    return examples.stream().map(example -> ImageCodec.getFileStem(example.image())).toList();
  }

  @Test
  void preservesSplitWhenImagesAreAddedAndDirectoryMoves() throws IOException {
    DatasetLoader.ResolvedDataset trainingData =
        openForTraining(writeExamples("pond", "IMG_%d%d", 0, 30), Map.of());
    // The names for which the SHA-256 of "0/" + name is in the lowest fifth of the hash range.
    assertThat(getImageStems(trainingData.dataset().validation()))
        .containsExactly(
            "IMG_02", "IMG_03", "IMG_14", "IMG_16", "IMG_21", "IMG_22", "IMG_25", "IMG_26");
    assertThat(trainingData.dataset().training())
        .hasSize(30 - trainingData.dataset().validation().size());
    Path movedDirectory =
        Files.move(writeExamples("pond", "IMG_%d%d", 30, 60), root.resolve("moved"));
    assertThat(getImageStems(openForEvaluation(movedDirectory, trainingData).validation()))
        .containsAll(getImageStems(trainingData.dataset().validation()));
    assertThat(getImageStems(openForEvaluation(movedDirectory, trainingData).training()))
        .containsAll(getImageStems(trainingData.dataset().training()));
    assertThat(
            getImageStems(
                openForTraining(movedDirectory, Map.of("seed", 1)).dataset().validation()))
        .isNotEqualTo(getImageStems(openForEvaluation(movedDirectory, trainingData).validation()));
  }

  @Test
  void doesNotSplitOtherDatasetsOrWithoutSplitOptions() throws IOException {
    Path datasetDirectory = writeExamples("pond", "a%d%d", 0, 10);
    assertThat(
            openForEvaluation(
                    writeExamples("field", "b%d%d", 0, 10),
                    openForTraining(datasetDirectory, Map.of()))
                .validation())
        .hasSize(10);
    assertThat(datasetLoader.openForModel(datasetDirectory, Map.of(), SILENT).training())
        .hasSize(10);
    assertThat(openForTraining(datasetDirectory, Map.of("validation", 0)).dataset().training())
        .hasSize(10);
    assertThat(
            openForTraining(writeExamples("trial", "c%d%d", 0, 4), Map.of()).dataset().training())
        .hasSize(4);
  }

  @Test
  void assignsEachGroupToOneSplitAndFillsEverySplit() throws IOException {
    Path groupedByDirectory = writeExamples("folders", "clip %d/images/%d", 0, 30);
    Path groupedByName = writeExamples("names", "VID%d_frame%d", 0, 30);
    for (int seed = 0; seed < 5; seed++) {
      for (var grouping :
          Map.of(groupedByDirectory, "folder", groupedByName, "(.*)_frame").entrySet()) {
        DatasetLoader.ResolvedDataset trainingData =
            openForTraining(
                grouping.getKey(), Map.of("group", grouping.getValue(), "test", 0.1, "seed", seed));
        assertThat(trainingData.dataset().splits().values())
            .extracting(List::size)
            .containsExactly(10, 10, 10);
        assertThat(openForEvaluation(grouping.getKey(), trainingData).splits())
            .isEqualTo(trainingData.dataset().splits());
      }
    }
    assertThatThrownBy(() -> openForTraining(groupedByName, Map.of("group", "folder")))
        .hasMessageContaining("too few groups");
    assertThatThrownBy(() -> openForTraining(groupedByName, Map.of("group", "folders")))
        .hasMessageContaining("matches no image name");
  }

  @Test
  void excludesNamedTestSetsFromSplitting() throws IOException {
    writeExamples("pond", "%d%d", 0, 10);
    writeExamples("pond", "testA/%d%d", 0, 2);
    Path datasetDirectory = writeExamples("pond", "Test_B/%d%d", 0, 3);
    Dataset dataset = openForTraining(datasetDirectory, Map.of()).dataset();
    assertThat(dataset.testSets()).containsExactlyInAnyOrder("test-a", "test-b");
    assertThat(Stream.of("A", "test_b", "test", "all").map(dataset::split))
        .extracting(List::size)
        .containsExactly(2, 3, 5, 15);
    AtomicFile.write(
        datasetDirectory.resolve("data.yaml"),
        "train: Test_B\ntest: {Far: testA}\nnames: [a, b, c, d]");
    assertThat(openForTraining(datasetDirectory, Map.of()).dataset().split("far")).hasSize(2);
  }

  @Test
  void reportsDuplicateImageAcrossSplits() throws IOException {
    writeExamples("pond", "train/%d%d", 0, 3);
    Path datasetDirectory = writeExamples("pond", "val/%d%d", 0, 3);
    assertThat(datasetLoader.read(datasetDirectory, SILENT).problems()).isEmpty();
    Files.copy(
        datasetDirectory.resolve("train/00.bmp"),
        datasetDirectory.resolve("val/02.bmp"),
        StandardCopyOption.REPLACE_EXISTING);
    assertThat(datasetLoader.read(datasetDirectory, SILENT).problems())
        .extracting(issue -> issue.formatMessage().replace(datasetDirectory + "/", ""))
        .containsExactly(
            "val/02.bmp: it is in val, and the same image is in train as train/00.bmp");
  }

  @Test
  void appliesClassMappingInTrainingAndEvaluation() throws IOException {
    Path datasetDirectory = writeExamples("pond", "%d%d", 0, 1);
    DatasetLoader.ResolvedDataset trainingData =
        openForTraining(
            datasetDirectory, Map.of("classes", List.of("stem=Stalk", "pod = green + half ripe")));
    assertThat(
            DatasetStatistics.of(
                    trainingData.dataset().classes(), trainingData.dataset().training())
                .instances())
        .hasToString("{stem=1, pod=2}");
    assertThat(openForEvaluation(datasetDirectory, trainingData).splits())
        .isEqualTo(trainingData.dataset().splits());
    AtomicFile.write(datasetDirectory.resolve("classes.txt"), "leaf\npod\nflower\nstalk");
    assertThat(openForEvaluation(datasetDirectory, trainingData).training().getFirst().labels())
        .extracting(Label::classIndex)
        .containsExactly(1, 0);
    assertThatThrownBy(() -> openForTraining(datasetDirectory, Map.of("classes", List.of("pods"))))
        .hasMessageContaining("unknown class 'pods'; choose from");
    assertThatThrownBy(() -> openForTraining(datasetDirectory, Map.of("class", "pod")))
        .hasMessageContaining("unknown key 'data.class'");
  }

  @Test
  void rejectsMixedFormatsWithConflictingLabels() throws IOException {
    Path datasetDirectory = writeExamples("pond", "%d%d", 0, 2);
    String xml =
        "<annotation><object><name>pod</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox></object></annotation>";
    AtomicFile.write(datasetDirectory.resolve("00.xml"), xml);
    assertThat(datasetLoader.read(datasetDirectory, SILENT).problems())
        .extracting(DatasetIssue::severity)
        .containsExactly(Severity.WARNING);
    AtomicFile.write(datasetDirectory.resolve("00.txt"), "");
    assertThatThrownBy(() -> datasetLoader.open(datasetDirectory, SILENT))
        .hasMessageContaining("read as yolo, and its voc labels have objects in 1 images");
    assertThat(openForTraining(datasetDirectory, Map.of("format", "voc")).dataset().classes())
        .containsExactly("pod");
  }

  @Test
  void readsUnlabeledImagesButRejectsThemForTraining() {
    ImageCodec.write(root.resolve("a.png"), Image.filled(8, 8, 0));
    assertThat(datasetLoader.read(root, SILENT).split("all")).hasSize(1);
    assertThatThrownBy(() -> datasetLoader.open(root, SILENT))
        .hasMessageContaining("not a dataset");
  }
}
