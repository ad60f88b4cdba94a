package org.lotuspick.formats.internal.yolo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.testkit.TestDataPaths;

class YoloFormatTest {
  private static final String YAML =
      "train: train/images\nval: valid/images\nnames: [pod, stalk]\n";
  private static final String ROWS = "0 0.5 0.5 0.2 0.4\n1 0.1 0.1 0.3 0.1 0.3 0.9\n";

  @TempDir Path root;

  @BeforeEach
  void writeValidDataset() throws IOException {
    writeFile("data.yaml", YAML);
    for (String split : List.of("train", "valid")) {
      writeImage(split + "/images/a.jpg");
      writeFile(split + "/labels/a.txt", ROWS);
    }
  }

  private Path writeFile(String name, String text) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private Path writeImage(String name) {
    ImageCodec.write(root.resolve(name), Image.filled(100, 50, 90));
    return root.resolve(name);
  }

  private static Dataset readDataset(Path path) {
    assertThat(new YoloFormat().recognises(path)).isTrue();
    return new YoloFormat().read(path, Progress.SILENT);
  }

  private Dataset readDatasetWithRows(String rows) throws IOException {
    writeFile("train/labels/a.txt", rows);
    return readDataset(root);
  }

  private static List<Label> getFirstLabels(Dataset dataset) {
    return dataset.training().getFirst().labels();
  }

  @Test
  void convertsBoxesAndPolygonsToPixels() {
    Dataset dataset = readDataset(root);
    assertThat(dataset.classes()).containsExactly("pod", "stalk");
    assertThat(dataset.problems()).isEmpty();
    assertThat(getFirstLabels(dataset))
        .containsExactly(
            new Label(0, new Box(40, 15, 60, 35), null),
            Label.of(1, Region.fromPolygon(10, 5, 30, 5, 30, 45)));
  }

  @Test
  void clipsVerticesSlightlyOutsideImage() throws IOException {
    Dataset dataset = readDatasetWithRows("1 -0.0004 0.2 1.0004 0.2 1.0004 0.6 -0.0004 0.6");
    assertThat(getFirstLabels(dataset))
        .extracting(Label::box)
        .containsExactly(new Box(0, 10, 100, 30));
    assertThat(dataset.problems()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0 0.5 0.5 1.86 0.2 | 1.86 is outside",
        "0 320 240 50 50 | 320 is outside",
        "0 0.5 0.5 -0.01 0.2 | -0.01 is outside",
        "2 0.5 0.5 0.1 0.2 | class 2 is not",
        "0.5 0.5 0.5 0.1 0.2 | class 0.5 is not",
        "pod 0.5 0.5 0.1 0.2 | 'pod'",
        "0 0.5 NaN 0.1 0.2 | 'NaN'",
        "0 0.5 0.5 0.1 0.2 7 | 7, is not a confidence",
        "0 0.1 0.1 0.3 0.1 0.3 0.9 0.2 | 7 values"
      })
  void reportsInvalidRowWithFileLineAndValue(String row, String expectedMessage)
      throws IOException {
    Dataset dataset = readDatasetWithRows(ROWS + "\n" + row);
    assertThat(getFirstLabels(dataset)).hasSize(2);
    assertThat(dataset.problems())
        .extracting(DatasetIssue::severity)
        .containsExactly(Severity.ERROR);
    assertThat(dataset.problems().getFirst().formatMessage())
        .startsWith(root + "/train/labels/a.txt:4: ")
        .contains(expectedMessage);
  }

  @Test
  void treatsEmptyFileAsBackgroundAndReportsMissingFile() throws IOException {
    Path unlabeledImage = writeImage("train/images/b.jpg");
    Path orphanLabelFile = writeFile("train/labels/c.txt", ROWS);
    Dataset dataset = readDatasetWithRows("");
    assertThat(dataset.training()).hasSize(2).allMatch(example -> example.labels().isEmpty());
    assertThat(dataset.problems())
        .extracting(DatasetIssue::severity, DatasetIssue::file)
        .containsExactly(
            tuple(Severity.WARNING, unlabeledImage), tuple(Severity.WARNING, orphanLabelFile));
  }

  @Test
  void reportsAndSkipsDuplicateAndZeroAreaLabels() throws IOException {
    Dataset dataset = readDatasetWithRows(ROWS + ROWS + "0 0.5 0.5 0 0.2\n1 0 0 0.5 0.5 1 1");
    assertThat(getFirstLabels(dataset)).hasSize(2);
    assertThat(dataset.problems()).extracting(DatasetIssue::line).containsExactly(3, 4, 5, 6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsWindowsEncodingsAndLineEndings(String charset) throws IOException {
    Dataset expectedDataset = readDataset(root);
    String rows = "\uFEFF0.0\t0,5  5e-1 .2 0.4 \r\n\r\n 1 0.1 0.1 0.3 0.1 0.3 0.9\r\n";
    Files.writeString(root.resolve("train/labels/a.txt"), rows, Charset.forName(charset));
    writeFile("train/labels/classes.txt", "pod\nstalk\n");
    assertThat(readDataset(root)).isEqualTo(expectedDataset);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFtrain: train/images\r\nvalid: valid/images\r\nnames:\r\n  1: stalk\r\n  0: pod\r\n",
        "train: ../train/images\nval: ../valid/images\nnc: 2\nnames: ['pod', 'stalk']\nroboflow: {version: 1}",
        "path: /content/gone\ntrain: train\\images\nval: [valid]\ntest:\nnames: [pod, stalk]\ndownload: exit 1",
        "train: D:\\old\\train\\images\nval: /old/valid/images/\nnames: [pod, stalk]",
        "train:\u00A0list.txt\nval: valid/images\nnames: [pod, stalk]",
        "train: Train\\Images\nval: VALID/images\nnames: [pod, stalk]",
        "names: [pod, stalk]"
      })
  void readsEquivalentYamlVariants(String yaml) throws IOException {
    Dataset expectedDataset = readDataset(root);
    writeFile("list.txt", "./train/images/a.jpg\r\n\r\n");
    writeFile("data.yaml", yaml);
    assertThat(readDataset(root)).isEqualTo(expectedDataset);
    assertThat(readDataset(root.resolve("data.yaml")).splits()).isEqualTo(expectedDataset.splits());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{nc: 3, names: [a, b]} | nc must be",
        "{names: {0: a, 2: b}} | names.1 is missing",
        "{train: x} | must name every class",
        "{names: [a, b} | data.yaml:1: not valid YAML",
        "{names: [a], kpt_shape: [1, 2]} | keypoints",
        "{names: !!python/object/apply:list [a]} | not valid YAML",
        "[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]] | nested past the limit"
      })
  void rejectsInvalidYamlConfig(String yaml, String expectedMessage) throws IOException {
    writeFile("data.yaml", yaml);
    assertThatThrownBy(() -> readDataset(root))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void parsesClassNamesAsStringsAndMergesCaseVariants() throws IOException {
    writeFile("data.yaml", "names: [Stalk, 'stalk ', no, 01, null]");
    Dataset dataset = readDataset(root);
    assertThat(dataset.classes()).containsExactly("Stalk", "no", "01", "null");
    assertThat(getFirstLabels(dataset)).extracting(Label::classIndex).containsExactly(0, 0);
    assertThat(dataset.problems())
        .extracting(DatasetIssue::severity)
        .containsExactly(Severity.NOTICE);
  }

  @Test
  void readsFlatLabelImgDirectoryAsOneSplit() throws IOException {
    Path imageFile = writeImage("flat/IMG 1.JPG");
    writeFile("flat/img 1.txt", ROWS);
    writeFile("flat/classes.txt", "pod\r\nstalk\r\n");
    writeFile("flat/._IMG 1.JPG", "a resource fork");
    Dataset dataset = readDataset(root.resolve("flat"));
    assertThat(dataset.validation())
        .isEqualTo(dataset.training())
        .containsExactly(new Example(imageFile, 100, 50, getFirstLabels(readDataset(root))));
  }

  @Test
  void readsOnlyImagesOfGivenSubdirectory() {
    assertThat(readDataset(root.resolve("valid/images")).split("all"))
        .isEqualTo(readDataset(root).validation());
    assertThat(readDataset(root.resolve("valid")).split("all"))
        .isEqualTo(readDataset(root).validation());
  }

  @Test
  void ignoresTrailingConfidenceWithNotice() throws IOException {
    List<Label> expected = getFirstLabels(readDataset(root));
    Dataset dataset = readDatasetWithRows(ROWS.replace("\n", " 0.87\n"));
    assertThat(getFirstLabels(dataset)).isEqualTo(expected);
    assertThat(dataset.problems())
        .extracting(DatasetIssue::severity)
        .containsExactly(Severity.NOTICE);
  }

  @Test
  void usesClassListOrDefaultNamesWhenYamlHasOnlyNc() throws IOException {
    writeFile("data.yaml", YAML.replace("names: [pod, stalk]", "nc: 2"));
    assertThat(readDataset(root).classes()).containsExactly("class_0", "class_1");
    writeFile("train/labels/classes.txt", "pod\nstalk");
    assertThat(readDataset(root).classes()).containsExactly("pod", "stalk");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "labels/", "images/"})
  void appliesClassListPerDirectory(String subdirectory) throws IOException {
    Files.delete(root.resolve("data.yaml"));
    writeFile("train/" + subdirectory + "classes.txt", "pod\nstalk");
    writeFile("valid/" + subdirectory + "classes.txt", "stalk\npod\nleaf");
    Dataset dataset = readDataset(root);
    assertThat(dataset.classes()).containsExactly("pod", "stalk", "leaf");
    assertThat(getFirstLabels(dataset)).extracting(Label::classIndex).containsExactly(0, 1);
    assertThat(dataset.validation().getFirst().labels())
        .extracting(Label::classIndex)
        .containsExactly(1, 0);
    assertThat(dataset.problems()).isEmpty();

    writeImage("test/a.jpg");
    writeFile("test/a.txt", ROWS);
    assertThat(readDataset(root).problems())
        .extracting(DatasetIssue::severity, DatasetIssue::file)
        .containsExactly(tuple(Severity.ERROR, root.resolve("test")));
  }

  @Test
  void rejectsClassListThatConflictsWithYaml() throws IOException {
    writeFile("valid/labels/classes.txt", "莲蓬\n果梗");
    assertThat(readDataset(root).problems()).isEmpty();
    Path listFile = writeFile("valid/labels/classes.txt", "stalk\npod");
    assertThat(readDataset(root).problems())
        .extracting(DatasetIssue::severity, DatasetIssue::file)
        .containsExactly(tuple(Severity.ERROR, listFile));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1a2b3c40-b_1", "0a0a0a0a__b%201", "0a0a0a0a__1a2b3c40-b_1"})
  void matchesLabelStudioPrefixesUnlessAmbiguous(String name) throws IOException {
    writeImage("train/images/b 1.jpg");
    writeFile("train/labels/" + name + ".txt", ROWS);
    assertThat(readDataset(root).training())
        .hasSize(2)
        .allMatch(image -> image.labels().size() == 2);
    assertThat(readDataset(root).problems())
        .extracting(DatasetIssue::severity)
        .containsExactly(Severity.NOTICE);
    writeFile("train/labels/ffffffff-b_1.txt", ROWS);
    assertThatThrownBy(() -> readDataset(root)).hasMessageContaining("several uploads");
  }

  @Test
  void reportsTruncatedImageAsError() throws IOException {
    Path imageFile = root.resolve("train/images/a.jpg");
    byte[] bytes = Files.readAllBytes(imageFile);
    Files.write(imageFile, Arrays.copyOf(bytes, bytes.length - 20));
    assertThat(readDataset(root).problems())
        .extracting(DatasetIssue::formatMessage)
        .containsExactly(imageFile + ": the image is truncated or corrupt");
  }

  @Test
  void matchesDocumentedCountsOfPearDataset() {
    Dataset pearDataset = readDataset(TestDataPaths.resolveSharedData("pear640"));
    assertThat(pearDataset.training()).hasSize(505);
    assertThat(pearDataset.validation().stream().mapToInt(example -> example.labels().size()).sum())
        .isEqualTo(1135 - 8);
    assertThat(
            pearDataset.problems().stream()
                .collect(Collectors.groupingBy(DatasetIssue::kind, Collectors.counting())))
        .containsEntry("images without a label file, taken as background", 13L)
        .containsEntry("labels without area skipped", 42L);
  }
}
