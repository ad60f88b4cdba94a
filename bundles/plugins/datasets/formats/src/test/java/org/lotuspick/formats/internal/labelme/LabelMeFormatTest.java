package org.lotuspick.formats.internal.labelme;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.formats.internal.DatasetFixture;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Warps;

class LabelMeFormatTest {
  private static final String POD_SHAPE =
      "{'label': 'pod', 'shape_type': 'rectangle', 'points': [[10, 5], [30, 25]]}";
  private static final Label BOX_LABEL = new Label(0, new Box(10, 5, 30, 25), null);

  private DatasetFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path root) {
    fixture = new DatasetFixture(root, new LabelMeFormat());
  }

  private static String formatLabelMeJson(String properties, String... shapes) {
    return "{'shapes': [\n%s\n]%s}"
        .formatted(String.join(",\n", shapes), properties.isEmpty() ? "" : ", " + properties);
  }

  private List<Label> readShapes(String... shapes) {
    fixture.writeImage("a.jpg");
    fixture.writeFile("a.json", formatLabelMeJson("", shapes));
    return fixture.readLabels();
  }

  private static String encodeBase64Png(Image image) {
    return Base64.getEncoder().encodeToString(ImageCodec.encode(image, "png"));
  }

  @Test
  void readsAreaShapesAndReportsLinesAndPoints() {
    Image ring = Image.filled(10, 10, 1);
    Warps.paste(Image.filled(4, 4, 0), ring, 3, 3);
    List<Label> labels =
        readShapes(
            "{'label': 'a', 'shape_type': 'rectangle', 'points': [[30, 25], [10, 5]]}",
            "{'label': 'a', 'shape_type': 'circle', 'points': [[50, 25], [56, 33]]}",
            "{'label': 'a', 'shape_type': 'mask', 'points': [[70.4, 20], [79.4, 29]], 'mask': '%s'}"
                .formatted(encodeBase64Png(ring)),
            "{'label': 'b', 'shape_type': 'line', 'points': [[1, 2], [3, 4]]}",
            "{'label': 'c', 'shape_type': 'point', 'points': [[1, 2]]}",
            "{'label': 'a', 'line_color': null, 'points': [[0, 0], [10, 0], [0, 10]]}");
    assertThat(labels.getFirst()).isEqualTo(BOX_LABEL);
    assertThat(labels.get(1).area()).isCloseTo(100 * Math.PI, within(0.5));
    assertThat(labels.get(2).box()).isEqualTo(new Box(70, 20, 80, 30));
    assertThat(labels.subList(2, 4)).extracting(Label::area).containsExactly(84.0, 50.0);
    assertThat(fixture.readDataset().classes()).containsExactly("a");
    assertThat(fixture.readIssues())
        .containsExactly(
            "WARNING a.json:5: 'b' is a line, which has no area",
            "WARNING a.json:6: 'c' is a point, which has no area");
  }

  @Test
  void mergesShapesWithSameLabelAndGroupId() {
    String shapeTemplate =
        "{'label': '%s', 'group_id': %s, 'points': [[10, %3$s0], [14, %3$s0], [14, %3$s5], [10, %3$s5]]}";
    assertThat(
            readShapes(
                shapeTemplate.formatted("Stalk", 0, 1),
                shapeTemplate.formatted("pod", 0, 2),
                shapeTemplate.formatted("stalk ", 0, 3),
                shapeTemplate.formatted("stalk", null, 4)))
        .extracting(label -> label.classIndex() + " " + label.area())
        .containsExactly("1 40.0", "0 20.0", "1 20.0");
    assertThat(fixture.readIssues())
        .containsExactly("NOTICE a.json: 'stalk' is merged into the class 'Stalk'");
  }

  @ParameterizedTest
  @CsvSource({
    "a.json, a.JPG, D:\\\\old\\\\b.jpg",
    "a.json, a.png, ..\\\\gone\\\\a.jpg",
    "a.jpg.json, a.jpg, ''",
    "labels/x.json, 照片 1/b.jpg, ..\\\\照片 1\\\\b.jpg",
    "annotations/day 1/a.json, images/day 1/A.jpeg, C:/a.jpg",
    "renamed.json, b.jpg, /home/old/b.jpg"
  })
  void resolvesImageDespiteOutdatedImagePath(
      String labelPath, String imagePath, String declaredPath) {
    Path image = fixture.writeImage(imagePath);
    fixture.writeImage("images/day 0/a.jpg");
    fixture.writeFile(
        labelPath, formatLabelMeJson("'imagePath': '%s'".formatted(declaredPath), POD_SHAPE));
    assertThat(fixture.readDataset().split("all"))
        .containsExactly(new Example(image, 100, 50, List.of(BOX_LABEL)));
  }

  @Test
  void prefersLabelFileWithImageStemOverCopy() {
    readShapes(POD_SHAPE);
    fixture.writeFile("a - Copy.json", formatLabelMeJson("'imagePath': 'a.jpg'"));
    assertThat(fixture.readLabels()).containsExactly(BOX_LABEL);
    assertThat(fixture.readIssues())
        .containsExactly("WARNING a - Copy.json: a.jpg is labeled by a.json");
  }

  @Test
  void extractsEmbeddedImageOutsideDatasetDirectory() {
    fixture.writeFile(
        "val/a.json",
        formatLabelMeJson(
            "'imagePath': 'gone.jpg', 'imageData': '%s'"
                .formatted(encodeBase64Png(Image.filled(60, 40, 7))),
            POD_SHAPE));
    Example example = fixture.readDataset().split("val").getFirst();
    assertThat(ImageCodec.read(example.image()).width()).isEqualTo(example.width()).isEqualTo(60);
    assertThat(fixture.root().resolve("val").toFile().list()).containsExactly("a.json");
  }

  @Test
  void usesActualImageSizeAndRejectsDownscaledImage() {
    fixture.writeImage("a.jpg");
    fixture.writeFile(
        "a.json", formatLabelMeJson("'imageWidth': 640, 'imageHeight': 480", POD_SHAPE));
    assertThat(fixture.readLabels()).containsExactly(BOX_LABEL);
    assertThat(fixture.readIssues())
        .singleElement()
        .asString()
        .startsWith("WARNING a.json: a.jpg is 100 x 50");
    fixture.writeFile(
        "a.json",
        formatLabelMeJson(
            "'imageWidth': 1000, 'imageHeight': 500", POD_SHAPE.replace("30", "900")));
    assertThat(fixture.readIssues().getFirst())
        .startsWith("ERROR")
        .endsWith("resized after labeling?");
  }

  @Test
  void treatsEmptyFileAsBackgroundAndReportsMissingFile() {
    readShapes();
    fixture.writeImage("b.jpg");
    fixture.writeImage("masks/a.png");
    fixture.writeFile("camera.json", "{'fx': 600}");
    assertThat(fixture.readDataset().split("all")).hasSize(2);
    assertThat(fixture.readIssues())
        .containsExactly(
            "WARNING b.jpg: no label file", "NOTICE masks: none of its 1 images has a label file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "GBK"})
  void readsWindowsEncodingsAndLineEndings(String charset) {
    fixture.writeImage("a.jpg");
    String text =
        formatLabelMeJson("'imagePath': '..\\\\莲蓬\\\\a.jpg'", POD_SHAPE.replace("10", "'10,0'"))
            .replace("\n", "\r\n");
    fixture.writeFile(
        "A.JSON", (charset.equals("GBK") ? "" : "\uFEFF") + text, Charset.forName(charset));
    assertThat(fixture.readLabels()).containsExactly(BOX_LABEL);
    assertThat(fixture.readIssues()).isEmpty();
  }

  @Test
  void skipsCuboidWithNotice() {
    assertThat(readShapes(POD_SHAPE, POD_SHAPE.replace("rectangle", "cuboid")))
        .containsExactly(BOX_LABEL);
    assertThat(fixture.readIssues()).singleElement().asString().matches("NOTICE.*is a cuboid.*");
  }

  @Test
  void reportsAllErrorsInOnePass() {
    readShapes(
        POD_SHAPE.replace("10", "NaN"),
        POD_SHAPE.replace("rectangle", "cube"),
        POD_SHAPE.replace("pod", " "),
        POD_SHAPE.replace("30", "1e9"),
        POD_SHAPE);
    List.of("b", "c", "d", "e").forEach(name -> fixture.writeImage(name + ".jpg"));
    fixture.writeFile("b.json", "{'shapes': [\n{'label'");
    fixture.writeFile("c.json", "{'shapes': " + "[".repeat(100));
    fixture.writeFile(
        "d.json", formatLabelMeJson("", POD_SHAPE.replace("pod", "莲蓬")), Charset.forName("GBK"));
    fixture.writeFile("e.json", formatLabelMeJson("", POD_SHAPE.replaceAll("(\\d+)", "0.$1")));
    assertThat(fixture.readLabels()).contains(BOX_LABEL);
    assertThat(fixture.readIssues())
        .allMatch(issue -> issue.startsWith("ERROR"))
        .zipSatisfy(
            List.of(
                "a.json:2: 'NaN'",
                "a.json:3: the shape_type 'cube'",
                "b.json:2: not valid JSON",
                "c.json: exceeds a limit",
                "a.json:4: the class has no name",
                "a.json:5: the label exceeds the limit",
                "not UTF-8",
                "not fractions"),
            (issue, expectedMessage) -> assertThat(issue).contains(expectedMessage));
  }

  @Test
  void mergesUnicodeEquivalentClassNames() {
    readShapes(
        POD_SHAPE.replace("pod", "Scho\u0308ne\u00A0Schote"),
        POD_SHAPE.replace("pod", "ｓｃｈöne schote").replace("30", "40"));
    assertThat(fixture.readDataset().classes()).containsExactly("Schöne Schote");
  }

  @Test
  void reportsOnlyLabelFileWhenEmpty() {
    fixture.writeImage("a.jpg");
    fixture.writeFile("a.json", "");
    assertThat(fixture.readIssues()).containsExactly("ERROR a.json:1: not a JSON object");
  }

  @Test
  void rejectsPolygonExceedingLengthLimit() {
    assertThat(
            readShapes(
                "{'label': 'a', 'points': [%s[0, 9]]}".formatted("[0,0],[99,49],".repeat(10_000))))
        .isEmpty();
    assertThat(fixture.readIssues()).singleElement().asString().contains("exceeds the limit");
  }
}
