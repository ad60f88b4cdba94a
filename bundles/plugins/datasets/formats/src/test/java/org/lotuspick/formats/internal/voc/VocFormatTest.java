package org.lotuspick.formats.internal.voc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.formats.internal.DatasetFixture;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Warps;

class VocFormatTest {
  private static final String BOX =
      "<bndbox><xmin>0</xmin><ymin>0</ymin><xmax>32</xmax><ymax>16</ymax></bndbox>";
  private static final String POD_OBJECT = "<object><name>pod</name>" + BOX + "</object>";
  private static final Label LABEL = new Label(0, new Box(0, 0, 32, 16), null);

  private DatasetFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path root) {
    fixture = new DatasetFixture(root, new VocFormat());
  }

  private static String formatVocXml(String... lines) {
    return "<annotation verified='yes'>\n" + String.join("\n", lines) + "\n</annotation>";
  }

  @Test
  void skipsPartElementsAndIgnoresDifficultObjects() {
    fixture.writeImage("a.jpg");
    fixture.writeFile(
        "a.xml",
        formatVocXml(
            "<size><width>0</width><height>0</height></size>",
            "<object><part><name>seed</name>%s</part><attributes><attribute><name>rotation</name></attribute></attributes><name>pod</name>%s</object>"
                .formatted(BOX.replace("32", "9"), BOX.replace("32", " 32,0\n")),
            POD_OBJECT.replace("<name>", "<difficult>1</difficult><name>"),
            POD_OBJECT.replace(
                BOX,
                BOX
                    + "<polygon><x1>0</x1><y1>0</y1><x2>32</x2><y2>0</y2><x3>0</x3><y3>16</y3></polygon>")));
    Example example = fixture.readDataset().training().getFirst();
    assertThat(example.labels())
        .containsExactly(LABEL, Label.of(0, Region.fromPolygon(0, 0, 32, 0, 0, 16)));
    assertThat(example.ignored()).containsExactly(LABEL.as(Label.Kind.DIFFICULT));
    assertThat(fixture.readIssues()).isEmpty();
  }

  @Test
  void readsSplitsFromImageSets() {
    for (String name : List.of("a", "b", "c", "d")) {
      fixture.writeImage("VOC2012/JPEGImages/" + name + ".jpg");
      fixture.writeImage("VOC2012/SegmentationClass/" + name + ".png");
      fixture.writeFile("VOC2012/Annotations/" + name + ".xml", formatVocXml(POD_OBJECT));
    }
    Map.of(
            "trainval",
            "a\r\nb\r\nc\r\n",
            "val",
            "b\n",
            "testB",
            "d.jpg\n\n",
            "pod_train",
            "a 1\nb -1")
        .forEach((listName, text) ->
            fixture.writeFile("VOC2012/ImageSets/Main/" + listName + ".txt", text));
    for (String relativePath : List.of("", "VOC2012", "VOC2012/Annotations")) {
      Dataset dataset = fixture.readDataset(relativePath);
      assertThat(
              Stream.of("train", "val", "B")
                  .map(split ->
                      dataset.split(split).stream()
                          .map(example -> ImageCodec.getFileStem(example.image()))
                          .toList()))
          .containsExactly(List.of("a", "c"), List.of("b"), List.of("d"));
    }
  }

  /// LabelImg ignored EXIF orientation until 2020, and has applied it since.
  @ParameterizedTest
  @ValueSource(ints = {5, 6, 7, 8})
  void alignsLabelsDrawnBeforeOrAfterExifRotation(int orientation) {
    Box expectedBox =
        DatasetFixture.findWhiteBounds(fixture.writeRotatedImage("a.jpg", orientation));
    fixture.writeFile(
        "a.xml", formatVocXml("<size><width>100</width><height>50</height></size>", POD_OBJECT));
    assertThat(fixture.readLabels()).extracting(Label::box).containsExactly(expectedBox);
    String uprightBoxXml =
        "<bndbox><xmin>%s</xmin><ymin>%s</ymin><xmax>%s</xmax><ymax>%s</ymax></bndbox>"
            .formatted(expectedBox.x1(), expectedBox.y1(), expectedBox.x2(), expectedBox.y2());
    fixture.writeFile(
        "a.xml",
        formatVocXml(
            "<size><width>50</width><height>100</height></size>",
            POD_OBJECT.replace(BOX, uprightBoxXml)));
    assertThat(fixture.readLabels()).extracting(Label::box).containsExactly(expectedBox);
    assertThat(fixture.readIssues()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "GBK"})
  void honorsDeclaredEncoding(String charset) {
    fixture.writeImage("池 1.JPG");
    fixture.writeFile(
        "池 1.XML",
        "<?xml version='1.0' encoding='%s'?>\r\n".formatted(charset)
            + formatVocXml(POD_OBJECT.replace("pod", "莲蓬")),
        Charset.forName(charset));
    assertThat(fixture.readDataset().classes()).containsExactly("莲蓬");
  }

  @ParameterizedTest
  @CsvSource({"90.0, 48, 5, 52, 45", "180, 30, 23, 70, 27", "30, 31.68, 13.27, 68.32, 36.73"})
  void convertsCvatRotationToEnclosingBox(
      String degrees, double x1, double y1, double x2, double y2) {
    fixture.writeImage("a.jpg");
    fixture.writeFile(
        "a.xml",
        formatVocXml(
            "<object><name>stem</name>",
            "<bndbox><xmin>30</xmin><ymin>23</ymin><xmax>70</xmax><ymax>27</ymax></bndbox>",
            "<attributes><attribute><name>rotation</name><value>" + degrees + "</value>",
            "</attribute></attributes></object>"));
    assertThat(fixture.readLabels().getFirst().box().iou(new Box(x1, y1, x2, y2)))
        .isGreaterThan(0.999);
  }

  /// Writes adjacent objects of 32 x 16 pixels, one for each of `grayLevels`.
  private void writeMask(String name, int... grayLevels) {
    Image mask = Image.filled(100, 50, 0);
    for (int i = 0; i < grayLevels.length; i++) {
      Warps.paste(Image.filled(32, 16, grayLevels[i]), mask, 32 * i, 0);
    }
    ImageCodec.write(fixture.root().resolve(name), mask);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsCvatMasksAndRequiresLabelMap(boolean hasXml) throws IOException {
    Path image = fixture.writeImage("JPEGImages/day/a.jpg");
    writeMask("SegmentationObject/day/a.png", 1, 2, 3);
    writeMask("SegmentationClass/day/a.png", 70, 70, 90);
    Path labelMap =
        fixture.writeFile(
            "labelmap.txt",
            "# label:color_rgb:parts:actions\nbackground:0,0,0::\npod:70,70,70::\nstem:90,90,90::");
    if (hasXml) {
      fixture.writeFile("Annotations/day/a.xml", formatVocXml(POD_OBJECT));
    }
    assertThat(fixture.readDataset().split("all"))
        .extracting(Example::image)
        .containsExactly(image);
    assertThat(fixture.readLabels())
        .extracting(Label::classIndex, label -> label.region().toMask(100, 50))
        .containsExactly(
            tuple(0, Mask.fromPredicate(0, 0, 32, 16, (_, _) -> true)),
            tuple(0, Mask.fromPredicate(32, 0, 64, 16, (_, _) -> true)),
            tuple(1, Mask.fromPredicate(64, 0, 96, 16, (_, _) -> true)));
    assertThat(fixture.readIssues()).isEmpty();

    Files.delete(labelMap);
    if (hasXml) {
      fixture.writeFile("Annotations/day/a.xml", formatVocXml());
    }
    assertThat(fixture.readIssues())
        .singleElement()
        .asString()
        .matches("ERROR.*without.*labelmap.txt");
  }

  @Test
  void rejectsExternalEntitiesAndReportsAllErrors() {
    Path entityFile = fixture.writeFile("other.txt", "leaf");
    Stream.of("a", "b", "c", "d").forEach(name -> fixture.writeImage(name + ".jpg"));
    fixture.writeFile(
        "a.xml",
        "<!DOCTYPE annotation [<!ENTITY e SYSTEM '%s'>]>".formatted(entityFile.toUri())
            + formatVocXml(POD_OBJECT.replace("pod", "&e;")));
    fixture.writeFile("b.xml", formatVocXml("<a>".repeat(100)));
    fixture.writeFile("c.xml", formatVocXml(POD_OBJECT, "<object>"));
    fixture.writeFile(
        "d.xml",
        formatVocXml(
            POD_OBJECT.replace("32", "x"),
            "<object><name>pod</name></object>",
            POD_OBJECT,
            POD_OBJECT));
    assertThat(fixture.readDataset().classes()).containsExactly("pod");
    assertThat(fixture.readIssues())
        .zipSatisfy(
            List.of(
                "ERROR a.xml:1: not valid XML: a DOCTYPE",
                "ERROR b.xml:2: not valid XML: nested past",
                "ERROR c.xml:4: not valid XML",
                "ERROR d.xml:2: 'x' is not a number",
                "ERROR d.xml:3: the object has no <bndbox>",
                "NOTICE d.xml:5: the label is a duplicate"),
            (issue, expectedPrefix) -> assertThat(issue).startsWith(expectedPrefix));
  }
}
