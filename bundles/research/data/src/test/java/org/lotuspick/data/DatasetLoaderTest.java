package org.lotuspick.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.data.internal.DefaultDatasetLoader;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Warps;
import org.lotuspick.testkit.TestParts;

class DatasetLoaderTest {
  private final TestParts registry = TestParts.fromClassPath();
  private final List<String> logMessages = new ArrayList<>();

  @TempDir Path root;

  private Dataset openDataset(String rows) throws IOException {
    Files.writeString(root.resolve("classes.txt"), "pod");
    Files.writeString(root.resolve("a.txt"), rows);
    ImageCodec.write(root.resolve("a.jpg"), Image.filled(64, 32, 0));
    return new DefaultDatasetLoader(registry)
        .open(
            root,
            new Progress() {
              @Override
              public void note(String line) {
                logMessages.add(line);
              }

              @Override
              public void advance(String task, long doneCount, long totalCount, String detail) {}
            });
  }

  @Test
  void rejectsInvalidLabelsAfterReadingAll() {
    assertThatThrownBy(() -> openDataset("0 0.5 0.5 1.86 0.2\n0 320 240 50 50"))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith(root + "/a.txt:1: 1.86 is outside 0 to 1")
        .hasMessageEndingWith("(and 1 more, which 'data' lists)");
  }

  @Test
  void logsOneLinePerIssueKindAndWritesNoFiles() throws IOException {
    ImageCodec.write(root.resolve("b.png"), Image.filled(8, 8, 0));
    openDataset("0 0.5 0.5 0.2 0.2\n".repeat(4));
    assertThat(logMessages)
        .containsExactly(
            "images without a label file, taken as background: 1 ("
                + root
                + "/b.png: no label file)",
            "duplicate labels skipped: 3 ('data' lists them)");
    assertThat(root.toFile().list()).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "labels/classes.txt | 莲蓬",
        "data.yaml | names: [莲蓬]",
        "Annotations/a.xml | <annotation><path>D:\\照片</path><object><name>莲蓬</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox></object></annotation>",
        "annotations.xml | <annotations><image name='a.jpg'><polygon label='莲蓬' points='0,0;5,0;5,5'/></image></annotations>",
        "images/a.json | {'shapes': [{'label': '莲蓬', 'points': [[0, 0], [5, 0], [5, 5]]}]}"
      })
  void rejectsNonUtf8TextUnlessEncodingIsSet(String name, String text) throws IOException {
    ImageCodec.write(root.resolve("images/a.jpg"), Image.filled(8, 8, 0));
    AtomicFile.write(
        root.resolve(name),
        out -> out.write(text.replace('\'', '"').getBytes(Charset.forName("GBK"))));
    DatasetLoader datasetLoader = new DefaultDatasetLoader(registry);
    assertThatThrownBy(() -> datasetLoader.open(root, Progress.SILENT))
        .hasMessageContainingAll(name, "not UTF-8", "--encoding");
    DataConfig gbkConfig = DataConfig.of(Map.of("data", Map.of("encoding", "gbk")));
    DatasetLoader.ResolvedDataset resolvedDataset =
        datasetLoader.openForTraining(root, gbkConfig, Progress.SILENT);
    assertThat(resolvedDataset.dataset().classes()).containsExactly("莲蓬");
    Map<String, ?> storedRecipe = Map.of("data", resolvedDataset.config().properties());
    assertThat(datasetLoader.openForModel(root, storedRecipe, Progress.SILENT).classes())
        .containsExactly("莲蓬");
  }

  @Test
  void readsOrReportsEveryImageFile() throws IOException {
    for (String name :
        List.of("a.jpg", "stray.jpg", "masks/a.png", "1/2/3/4/5/b.jpg", ".cache/c.jpg")) {
      ImageCodec.write(root.resolve(name), Image.filled(8, 8, 0));
    }
    Files.writeString(root.resolve("masks/d.AVIF"), "");
    DatasetLoader datasetLoader = new DefaultDatasetLoader(registry);
    assertThat(datasetLoader.read(root, Progress.SILENT).split("all")).hasSize(4);

    Files.writeString(
        root.resolve("result.json"),
        "{\"images\": [{\"id\": 1, \"file_name\": \"a.jpg\"}], \"categories\": []}");
    assertThat(datasetLoader.read(root, Progress.SILENT).problems())
        .extracting(issue -> issue.severity() + " " + root.relativize(issue.file()))
        .containsExactlyInAnyOrder(
            "WARNING stray.jpg", "WARNING masks/d.AVIF", "NOTICE masks", "NOTICE 1/2/3/4/5");
  }

  @Test
  void readsJpegWithoutEndMarkerWithNotice() throws IOException {
    openDataset("0 0.5 0.5 0.2 0.2");
    byte[] jpeg = Files.readAllBytes(root.resolve("a.jpg"));
    Files.write(root.resolve("a.jpg"), Arrays.copyOf(jpeg, jpeg.length - 2));
    Dataset dataset = new DefaultDatasetLoader(registry).open(root, Progress.SILENT);
    assertThat(dataset.training()).hasSize(1);
    assertThat(dataset.problems())
        .extracting(DatasetIssue::kind)
        .containsExactly("JPEG files without an end marker");
  }

  @Test
  void rejectsMissingPathAndUnknownFormat() {
    DatasetLoader datasetLoader = new DefaultDatasetLoader(registry);
    assertThatThrownBy(() -> datasetLoader.open(root.resolve("gone"), Progress.SILENT))
        .hasMessageEndingWith("gone: no such file or directory");
    assertThatThrownBy(() -> datasetLoader.open(root, Progress.SILENT))
        .hasMessageContainingAll("not a dataset", "data.yaml");
  }

  @Test
  void keepsLabelAlignedInExifRotatedImage() throws IOException {
    openDataset("0 0.75 0.125 0.5 0.25");
    // White at the stored top left, which EXIF orientation 6 maps to the top right.
    Image storedImage = Image.filled(64, 32, 0);
    Warps.paste(Image.filled(16, 16, 255), storedImage, 0, 0);
    byte[] jpeg = ImageCodec.encode(storedImage, "jpg");
    var fileBytes = new ByteArrayOutputStream();
    fileBytes.write(jpeg, 0, 2);
    fileBytes.write(
        HexFormat.of()
            .parseHex("ffe100224578696600004d4d002a00000008000101120003000000010006000000000000"));
    fileBytes.write(jpeg, 2, jpeg.length - 2);
    Files.write(root.resolve("a.jpg"), fileBytes.toByteArray());

    List<Example> examples =
        new DefaultDatasetLoader(registry).open(root, Progress.SILENT).training();
    Sample sample = new SampleLoader(registry, examples, 64, Options.none(), 0).loadSample(0, 1, 0);
    assertThat(sample.labels().getFirst().box())
        .isEqualTo(new Box(32, 0, 48, 16))
        .isEqualTo(SampleLoaderTest.findWhitePixels(sample.image()).computeBounds());
  }
}
