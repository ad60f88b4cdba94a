package org.lotuspick.formats.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.testkit.TestDataPaths;
import org.lotuspick.testkit.TestParts;

/// Checks files saved by real labeling tools against the counts that their sources document.
class ToolFilesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "labelme-instances | labelme | 3 | 0 | {bottle=1, bus=2, car=1, chair=1, person=6, sofa=1}",
        "labelme-boxes | labelme | 3 | 0 | {bus=2, car=1, person=6}",
        "labelme-primitives | labelme | 1 | 3 | {circle=1, octagon=1, polygon=1, rectangle=2}",
        "voc-tomato | voc | 1 | 0 | {green=8, red=6}",
        "voc-labelimg | voc | 12 | 0 | {Platelets=10, RBC=195, WBC=13}",
        "coco-roboflow | coco | 87 | 0 | {R_strawberry=105, people=3}",
        "coco-cvat | coco | 6 | 0 | {Armrests=2, Bluetooth=2, Center Console=4, Driver Dash Controls=1, Driver Seat=5, Front Left Door Panel=2, Odometer=3, Passenger Seat=2, Steering Wheel=3, Touchscreen=5}"
      })
  void matchesDocumentedCounts(
      String name,
      String format,
      int expectedImageCount,
      int expectedIssueCount,
      String expectedCounts) {
    DatasetFormat reader =
        TestParts.fromClassPath().withPart(DatasetFormat.class, format, part -> part);
    DatasetFixture fixture =
        new DatasetFixture(TestDataPaths.resolveSharedData("annotations/" + name), reader);
    Dataset dataset = fixture.readDataset();
    assertThat(dataset.split("all")).hasSize(expectedImageCount);
    assertThat(dataset.problems()).hasSize(expectedIssueCount);
    Map<String, Integer> actualCounts = new TreeMap<>();
    dataset
        .split("all")
        .forEach(example ->
            example
                .labels()
                .forEach(label ->
                    actualCounts.merge(
                        dataset.classes().get(label.classIndex()), 1, Integer::sum)));
    assertThat(actualCounts).hasToString(expectedCounts);
  }
}
