package org.lotuspick.formats.internal.coco;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Label.Kind;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.formats.internal.DatasetFixture;

class CocoFormatTest {
  private static final String BOX = "'bbox': [10, 5, 20, 20]";

  /// Rows 5 to 14 of columns 2 and 3.
  private static final String RLE_MASK =
      "'segmentation': {'size': [50, 100], 'counts': [105, 10, 40, 10, 4835]}";

  private static final String POD_CATEGORY = "{'id': 1, 'name': 'pod'}";

  private DatasetFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path root) {
    fixture = new DatasetFixture(root, new CocoFormat());
  }

  private static String formatCocoJson(String imagePath, String categories, String... annotations) {
    return "{'annotations': [\n%s],\n'images': [{'id': 0, 'file_name': '%s'}], 'categories': [%s]}"
        .formatted(
            Stream.of(annotations)
                .map(properties ->
                    "{'id': 7, 'image_id': 0, 'category_id': 1, %s}".formatted(properties))
                .collect(Collectors.joining(",\n")),
            imagePath,
            categories);
  }

  private List<Label> readAnnotations(String... annotations) {
    fixture.writeImage("a.jpg");
    fixture.writeFile("a.json", formatCocoJson("a.jpg", POD_CATEGORY, annotations));
    return fixture.readLabels();
  }

  @Test
  void readsPolygonsAndBothRleEncodings() {
    // The string is the pycocotools encoding of the same run lengths.
    String compressedRle = RLE_MASK.replace("[105, 10, 40, 10, 4835]", "'Y3:X10ke4'");
    for (String mask :
        List.of(
            RLE_MASK,
            compressedRle,
            "'segmentation': [[2, 5, 4, 5, 4, 15, 2, 15], [1, 1]]",
            "'segmentation': [2, 5, 4, 5, 4, 15, 2, 15]")) {
      assertThat(readAnnotations(mask + ", " + BOX).getFirst().region().toMask(100, 50))
          .isEqualTo(Mask.fromPredicate(2, 5, 4, 15, (_, _) -> true));
    }
    assertThat(
            readAnnotations(
                BOX + ", 'segmentation': []", "'bbox': [30, 25, -20, -20], 'segmentation': null"))
        .containsExactly(new Label(0, new Box(10, 5, 30, 25), null));
  }

  @Test
  void matchesClassesByNameAndSkipsRoboflowSupercategory() {
    fixture.writeImage("train/a.jpg");
    fixture.writeImage("valid/a.jpg");
    fixture.writeFile(
        "train/_annotations.coco.json",
        formatCocoJson(
            "a.jpg",
            "{'id': 0, 'name': 'lotus'}, {'id': 1, 'name': 'pod', 'supercategory': 'lotus'}, {'id': 9, 'name': 'stalk'}",
            BOX));
    fixture.writeFile(
        "valid/_annotations.coco.json",
        formatCocoJson("a.jpg", "{'id': 0, 'name': 'pod'}, {'id': '1', 'name': 'Stalk'}", BOX));
    Dataset dataset = fixture.readDataset();
    assertThat(dataset.classes()).containsExactly("pod", "stalk");
    assertThat(fixture.readLabels()).extracting(Label::classIndex).containsExactly(0, 1);
    assertThat(dataset.ids().get(dataset.training().getFirst().image()).classes())
        .containsEntry(9L, "stalk");
  }

  @ParameterizedTest
  @CsvSource({
    "annotations/instances_val2017.json, a.jpg, val2017/a.jpg, val",
    "annotations/instances_default.json, clip/a.jpg, images/default/clip/a.jpg, all",
    "annotations/instances_Validation.json, a.jpg, images/Validation/a.jpg, val",
    "annotations/pods_test_A.json, a.jpg, images/a.jpg, test-a",
    "result.json, images\\\\1\\\\a.jpg, images/a.JPG, all",
    "result.json, /label-studio/data/upload/a.jpg, images/a.jpg, all",
    "test_annotations.json, ../gone/a.jpg, test/a.jpg, test"
  })
  void resolvesImagesAndSplitsInEachToolLayout(
      String labelPath, String declaredPath, String imagePath, String split) {
    Path image = fixture.writeImage(imagePath);
    fixture.writeImage("train2017/old/a.jpg");
    fixture.writeFile(labelPath, formatCocoJson(declaredPath, POD_CATEGORY, BOX));
    fixture.writeFile(
        "annotations/person_keypoints_val2017.json", formatCocoJson(declaredPath, POD_CATEGORY));
    for (String relativePath : List.of("", labelPath)) {
      assertThat(fixture.readDataset(relativePath).splits()).containsOnlyKeys(split);
      assertThat(fixture.readDataset(relativePath).split("all"))
          .extracting(Example::image)
          .containsExactly(image);
    }
    assertThat(fixture.readIssues()).isEmpty();
  }

  @Test
  void honorsIscrowdUnlessSetOnEveryMask() {
    String crowdProperties = RLE_MASK + ", 'iscrowd': 1";
    assertThat(readAnnotations(BOX, crowdProperties))
        .extracting(Label::kind)
        .containsExactly(Kind.OBJECT, Kind.CROWD);
    assertThat(fixture.readIssues()).isEmpty();
    assertThat(readAnnotations(crowdProperties))
        .extracting(Label::kind)
        .containsExactly(Kind.OBJECT);
    assertThat(fixture.readIssues())
        .singleElement()
        .asString()
        .startsWith(
            "WARNING a.json: masks that are treated as single objects, since their tool sets iscrowd on every RLE mask: 1");
    assertThat(readAnnotations(BOX, crowdProperties + ", 'attributes': {'occluded': false}"))
        .extracting(Label::kind)
        .containsOnly(Kind.OBJECT);
    assertThat(readAnnotations(crowdProperties + ", 'attributes': {'is_crowd': true}"))
        .extracting(Label::kind)
        .containsExactly(Kind.CROWD);
  }

  @Test
  void mapsLabelStudioShapesToUprightImage() {
    fixture.writeRotatedImage("a.jpg", 6);
    fixture.writeFile(
        "result.json",
        formatCocoJson(
                "images/1a2b3c4d-a.jpg",
                POD_CATEGORY,
                "'segmentation': [[10, 5, 30, 5, 30, 10]]",
                "'bbox': [5, 60, 20, 30]")
            .replace("'id': 0,", "'id': 0, 'width': 100, 'height': 50,")
            .replaceFirst("}$", ", 'info': {'contributor': 'Label Studio'}}"));
    assertThat(fixture.readLabels())
        .extracting(Label::box)
        .containsExactly(new Box(5, 10, 15, 20), new Box(5, 60, 25, 90));
    assertThat(fixture.readIssues()).isEmpty();
  }

  @Test
  void reportsAllErrorsInOnePass() {
    readAnnotations(
        "'bbox': [1, 2, 3]",
        RLE_MASK.replace("4835", "1"),
        "'segmentation': [[1, 2, 3, 4, 5]]",
        BOX + ", 'category_id': 4",
        BOX + ", 'image_id': 4");
    fixture.writeFile("test.json", formatCocoJson("gone.jpg", POD_CATEGORY));
    fixture.writeFile("val.json", "");
    assertThat(fixture.readIssues())
        .zipSatisfy(
            List.of(
                "WARNING test.json:3: no such image: gone.jpg",
                "ERROR val.json:1: not a JSON object",
                "ERROR a.json:2: annotation 7: it needs",
                "ERROR a.json:3: annotation 7: the run lengths do not add up",
                "ERROR a.json:4: annotation 7: the coordinate count must be even",
                "ERROR a.json:5: a.jpg: no category has the id '4'",
                "WARNING a.json:6: no image has"),
            (issue, expectedPrefix) -> assertThat(issue).startsWith(expectedPrefix));
  }
}
