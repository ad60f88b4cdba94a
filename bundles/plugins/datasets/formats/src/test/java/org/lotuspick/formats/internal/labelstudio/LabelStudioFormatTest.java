package org.lotuspick.formats.internal.labelstudio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.formats.internal.DatasetFixture;

class LabelStudioFormatTest {
  private static final String URL = "/data/upload/1/1a2b3c4d-a.jpg";
  private static final String SIZE = "'original_width': 100, 'original_height': 50";
  private static final String RECTANGLE = "'x': 10, 'y': 20, 'width': 30, 'height': 10";
  private static final String STEM = RECTANGLE + ", 'rectanglelabels': ['stem']";
  private static final Box BOX = new Box(10, 10, 40, 15);

  private DatasetFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path root) {
    fixture = new DatasetFixture(root, new LabelStudioFormat());
    fixture.writeImage("a.jpg");
  }

  private static String formatResult(String id, String value) {
    return "{'id': '%s', %s, 'image_rotation': 0, 'value': {%s}}".formatted(id, SIZE, value);
  }

  private static String formatTask(String url, String... annotations) {
    return "{'id': 1, 'annotations': [%s], 'data': {'image': '%s'}}"
        .formatted(String.join(", ", annotations), url);
  }

  private static String formatAnnotation(String properties, String... results) {
    return "{%s, 'result': [%s]}".formatted(properties, String.join(", ", results));
  }

  private List<Label> readTasks(String... tasks) {
    fixture.writeFile("project-1.json", "[%s]".formatted(String.join(",\n", tasks)));
    return fixture.readLabels();
  }

  private List<Label> readResults(String... results) {
    return readTasks(formatTask(URL, formatAnnotation("'id': 1", results)));
  }

  @Test
  void convertsPercentagesToPixels() {
    List<Label> labels =
        readResults(
            formatResult("a", STEM),
            formatResult(
                "b", "'points': [[10, 10], [30, 10], [30, 90]], 'polygonlabels': ['fruit']"),
            formatResult("c", STEM + ", 'rotation': 90"),
            formatResult(
                "d", "'x': 50, 'y': 50, 'radiusX': 20, 'radiusY': 10, 'ellipselabels': ['fruit']"),
            "{'type': 'relation', 'from_id': 'a', 'to_id': 'b', 'labels': ['holds']}",
            "{'id': 'e', 'type': 'choices', 'value': {'choices': ['sunny']}}");
    assertThat(fixture.readDataset().classes()).containsExactly("fruit", "stem");
    assertThat(labels)
        .hasSize(4)
        .startsWith(
            new Label(1, BOX, null),
            Label.of(0, Region.fromPolygon(10, 5, 30, 5, 30, 45)),
            new Label(1, new Box(5, 10, 10, 40), null));
    assertThat(labels.getLast().box().iou(new Box(30, 20, 70, 30))).isCloseTo(1, within(1e-3));
    assertThat(fixture.readIssues()).isEmpty();
  }

  @Test
  void mergesResultsWithSameId() {
    assertThat(
            readResults(
                formatResult("a", RECTANGLE),
                formatResult("a", RECTANGLE + ", 'labels': ['stem']"),
                formatResult("a", RECTANGLE + ", 'choices': ['ripe']")))
        .containsExactly(new Label(0, BOX, null));
    assertThat(fixture.readIssues()).isEmpty();
  }

  @Test
  void readsJsonMinExport() {
    assertThat(
            readTasks(
                "{'img': '%s', 'id': 1, 'label': [{%s, %s}], 'annotation_id': 4}"
                    .formatted(URL, STEM, SIZE)))
        .containsExactly(new Label(0, BOX, null));
  }

  @Test
  void appliesPercentagesToUprightImage() {
    fixture.writeRotatedImage("a.jpg", 6);
    assertThat(
            readResults(
                formatResult("a", STEM)
                    .replace(SIZE, "'original_width': 500, 'original_height': 1000")))
        .containsExactly(new Label(0, new Box(5, 20, 20, 30), null));
    assertThat(fixture.readIssues()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "/data/upload/3/0f0f0f0f-IMG_1_2.jpg, images/IMG 1 (2).JPG",
    "/data/upload/3/0f0f0f0f-b.jpg, images/0f0f0f0f-b.jpg",
    "/data/upload/3/0f0f0f0f-%E6%B1%A0.jpg, 池.jpg",
    "/data/local-files/?d=pond/day%202/a.jpg, day 2/a.jpg",
    "s3://bucket/b+c.jpg?signature=1, b+c.jpg"
  })
  void resolvesImagesFromUrls(String url, String name) {
    Path image = fixture.writeImage(name);
    readTasks(formatTask(url, formatAnnotation("'id': 1")));
    assertThat(fixture.readDataset().split("all"))
        .extracting(Example::image)
        .containsExactly(image);
  }

  @Test
  void rejectsAmbiguousUploadNames() {
    String annotation = formatAnnotation("'id': 1");
    readTasks(formatTask(URL, annotation), formatTask(URL.replace("4d", "ff"), annotation));
    assertThat(fixture.readIssues()).singleElement().asString().matches("ERROR.*several uploads.*");
  }

  @Test
  void usesLatestSubmittedAnnotationAndSkipsUnannotatedImages() {
    fixture.writeImage("b.jpg");
    assertThat(
            readTasks(
                formatTask(
                    URL,
                    formatAnnotation("'updated_at': '2025-02'", formatResult("a", STEM)),
                    formatAnnotation("'updated_at': '2025-01'"),
                    formatAnnotation("'updated_at': '2025-03', 'was_cancelled': true")),
                formatTask("b.jpg")))
        .hasSize(1);
    assertThat(fixture.readDataset().split("all")).hasSize(1);
    assertThat(fixture.readIssues())
        .containsExactly(
            "WARNING project-1.json:1: task 1: the ground truth, or else the latest annotation, is used",
            "WARNING b.jpg: task 1: it was skipped or never annotated");
  }

  @Test
  void decodesRandomBrushMasksExactly() {
    Random random = new Random(1);
    for (int trial = 0; trial < 10; trial++) {
      int[] rgba = new int[4 * 100 * 50];
      StringBuilder bits = new StringBuilder(toBits(rgba.length, 32) + toBits(7, 5));
      int[] lengthBits = {3, 4, 8, 16};
      Arrays.stream(lengthBits).forEach(bitCount -> bits.append(toBits(bitCount - 1, 4)));
      for (int index = 0; index < rgba.length; ) {
        int lengthFieldType = random.nextInt(4);
        int length =
            Math.min(
                rgba.length - index,
                1 + random.nextInt(Math.min(900, 1 << lengthBits[lengthFieldType])));
        boolean isRepeated = lengthFieldType > 0;
        bits.append(isRepeated ? 1 : 0)
            .append(toBits(lengthFieldType, 2))
            .append(toBits(length - 1, lengthBits[lengthFieldType]));
        for (int i = 0; i < length; i++, index++) {
          if (i == 0 || !isRepeated) {
            rgba[index] = random.nextBoolean() ? 255 : 0;
            bits.append(toBits(rgba[index], 8));
          } else {
            rgba[index] = rgba[index - 1];
          }
        }
      }
      bits.append("0000000");
      List<Integer> bytes =
          IntStream.range(0, bits.length() / 8)
              .mapToObj(i -> Integer.parseInt(bits, 8 * i, 8 * i + 8, 2))
              .toList();
      Region region =
          readResults(formatResult("a", "'rle': %s, 'brushlabels': ['fruit']".formatted(bytes)))
              .getFirst()
              .region();
      assertThat(region.toMask(100, 50))
          .isEqualTo(Mask.fromPredicate(0, 0, 100, 50, (x, y) -> rgba[4 * (100 * y + x) + 3] != 0));
    }
  }

  private static String toBits(int value, int bitCount) {
    return Long.toBinaryString(1L << bitCount | value).substring(1);
  }

  @Test
  void reportsAllErrorsInOnePass() {
    readResults(
        formatResult("a", "'x': 5, 'y': 5, 'width': 0.5, 'keypointlabels': ['tip']"),
        formatResult("b", RECTANGLE),
        formatResult("c", "'rle': [0, 0, 78, 32], 'brushlabels': ['fruit']"),
        formatResult("d", "'vertices': [], 'vectorlabels': ['fruit']"),
        formatResult("e", STEM.replace("'x': 10", "'x': null")));
    assertThat(fixture.readIssues())
        .zipSatisfy(
            List.of(
                "WARNING.*'tip' is a point.*",
                "WARNING.*a region has no label",
                "ERROR.*truncated",
                "ERROR.*'fruit' is not a rectangle.*",
                "ERROR.*lacks 'x'"),
            (issue, pattern) -> assertThat(issue).matches(pattern));
  }
}
