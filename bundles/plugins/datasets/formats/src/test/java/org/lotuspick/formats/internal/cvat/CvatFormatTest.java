package org.lotuspick.formats.internal.cvat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.formats.internal.DatasetFixture;

class CvatFormatTest {
  private static final String META =
      """
      <version>1.1</version><meta><job><subset>default</subset><labels>
      <label><name>stem</name><type>any</type></label><label><name>blurred</name><type>tag</type></label>
      <label><name>fruit</name></label></labels></job><dumped>2025</dumped></meta>\
      """;
  private static final String BOX = "<box label='stem' xtl='30' ytl='23' xbr='70' ybr='27'/>";

  private DatasetFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path root) {
    fixture = new DatasetFixture(root, new CvatFormat());
    fixture.writeImage("images/a.jpg");
  }

  private void writeExport(String body) {
    fixture.writeFile(
        "annotations.xml",
        "<?xml version='1.0' encoding='utf-8'?><annotations>%s%s</annotations>"
            .formatted(META, body));
  }

  private List<Label> readShapes(String... shapes) {
    writeExport(
        "<image id='0' name='a.jpg' width='100' height='50'>\n%s</image>"
            .formatted(String.join("\n", shapes)));
    return fixture.readLabels();
  }

  @Test
  void readsShapesAndPreservesClassOrder() {
    List<Label> labels =
        readShapes(
            "<polygon label='fruit' points='10.00,5.00;30.00,5.00;30.00,45.00'/>",
            BOX.replace("/>", " rotation='90.00'/>"),
            "<ellipse label='fruit' cx='50' cy='25' rx='20' ry='5' rotation='90'/>",
            BOX.replace("/>", "><attribute name='difficult'>true</attribute></box>"));
    assertThat(fixture.readDataset().classes()).containsExactly("stem", "fruit");
    assertThat(labels.get(0)).isEqualTo(Label.of(1, Region.fromPolygon(10, 5, 30, 5, 30, 45)));
    assertThat(labels.get(1)).isEqualTo(new Label(0, new Box(48, 5, 52, 45), null));
    assertThat(labels.get(2).box().iou(new Box(45, 5, 55, 45))).isCloseTo(1, within(1e-3));
    assertThat(labels.get(2).area()).isCloseTo(Math.PI * 100, within(1.0));
    assertThat(labels.get(3).kind()).isEqualTo(Label.Kind.DIFFICULT);
    assertThat(fixture.readIssues()).isEmpty();
  }

  @Test
  void mergesGroupedShapesIntoOneObject() {
    String polygon = "<polygon label='stem' group_id='1' points='0,0;10,0;10,10'/>";
    assertThat(readShapes(polygon, polygon.replace("0,0;10,0;10,10", "20,20;30,20;30,30")))
        .extracting(Label::box)
        .containsExactly(new Box(0, 0, 30, 30));
  }

  @Test
  void decodesRandomMasksExactly() {
    Random random = new Random(1);
    for (int trial = 0; trial < 20; trial++) {
      int width = 2 + random.nextInt(12);
      boolean[] pixels = new boolean[width * 6];
      StringJoiner runLengths = new StringJoiner(", ");
      for (int start = 0, runIndex = 0; start < pixels.length; runIndex++) {
        int length =
            Math.min(pixels.length - start, runIndex == 0 ? trial % 3 : 2 + random.nextInt(20));
        for (int i = 0; i < length; i++) {
          pixels[start++] = runIndex % 2 == 1;
        }
        runLengths.add(String.valueOf(length));
      }
      Region region =
          readShapes(
                  "<mask label='fruit' rle='%s' left='7' top='3' width='%d' height='6'/>"
                      .formatted(runLengths, width))
              .getFirst()
              .region();
      assertThat(region.toMask(100, 50))
          .isEqualTo(
              Mask.fromPredicate(0, 0, width, 6, (x, y) -> pixels[y * width + x]).translate(7, 3));
    }
  }

  @Test
  void mapsProjectSubsetsToSplits() {
    Path trainingImage = fixture.writeImage("images/Train/b.jpg");
    Path validationImage = fixture.writeImage("images/Validation/b.jpg");
    writeExport(
        "<image name='b.jpg' subset='Validation'/><image name='b.jpg' subset='Train'>%s</image>"
            .formatted(BOX));
    Dataset dataset = fixture.readDataset();
    assertThat(dataset.training()).extracting(Example::image).containsExactly(trainingImage);
    assertThat(dataset.validation())
        .containsExactly(new Example(validationImage, 100, 50, List.of()));
  }

  @Test
  void appliesTracksOnlyToVisibleFrames() {
    Path frame = fixture.writeImage("images/frame_000007.PNG");
    fixture.writeImage("images/frame_000008.PNG");
    String shape = BOX.replace("label='stem'", "frame='%d' outside='%d'");
    writeExport(
        "<track id='0' label='fruit'>%s%s</track>"
            .formatted(shape.formatted(7, 0), shape.formatted(8, 1)));
    assertThat(fixture.readDataset().split("all"))
        .containsExactly(
            new Example(frame, 100, 50, List.of(new Label(1, new Box(30, 23, 70, 27), null))));
  }

  @Test
  void reportsAllErrorsInOnePass() {
    assertThat(
            readShapes(
                "<polyline label='stem' points='1,1;5,5'/>",
                "<tag label='blurred'/>",
                "<polygon label='stem' points='1,1;5;7,7'/>",
                "<mask label='stem' rle='1, 2' left='0' top='0' width='2' height='2'/>",
                "<box label='stem' xtl='1'/>",
                "<blob label='stem'/>",
                BOX))
        .hasSize(1);
    assertThat(fixture.readIssues())
        .zipSatisfy(
            List.of(
                "WARNING annotations.xml:4: 'stem' is a polyline",
                "NOTICE annotations.xml:5: 'blurred' is a tag",
                "ERROR annotations.xml:6: a polygon's points",
                "ERROR annotations.xml:7: the run lengths",
                "ERROR annotations.xml:8: <box> lacks the attribute 'ytl'",
                "ERROR annotations.xml:9: the shape <blob>"),
            (issue, expectedPrefix) -> assertThat(issue).startsWith(expectedPrefix));
  }
}
