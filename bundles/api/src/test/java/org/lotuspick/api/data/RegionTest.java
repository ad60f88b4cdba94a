package org.lotuspick.api.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;

class RegionTest {
  private static Region createRectangle(double x1, double y1, double x2, double y2) {
    return Region.of(new Box(x1, y1, x2, y2));
  }

  private static double sumValues(float[] values) {
    return IntStream.range(0, values.length).mapToDouble(i -> values[i]).sum();
  }

  @Property(tries = 100, seed = "1")
  void roundTripsMaskThroughContours(@ForAll long seed) {
    Random random = new Random(seed);
    double density = random.nextDouble();
    Mask mask = Mask.fromPredicate(0, 0, 17, 13, (_, _) -> random.nextDouble() < density);
    Region region = Region.of(mask);
    assertThat(region.toMask(17, 13)).isEqualTo(mask);
    assertThat(region.computeArea()).isEqualTo((double) mask.computeArea());
    assertThat(region.computeBounds()).isEqualTo(mask.computeBounds());
  }

  @Test
  void preservesComponentsAndHolesAndCountsOverlapOnce() {
    Region polygonWithHole =
        Region.fromPolygon(
            new double[] {0, 0, 8, 0, 8, 8, 0, 8}, List.of(new double[] {2, 2, 4, 2, 4, 4, 2, 4}));
    Region unionRegion =
        Region.computeUnion(
            List.of(polygonWithHole, createRectangle(6, 0, 10, 8), createRectangle(12, 0, 14, 2)));
    assertThat(unionRegion.computeArea()).isEqualTo(80);
    assertThat(unionRegion.toMask(16, 16).computeArea()).isEqualTo(80);
    assertThat(unionRegion.computeCoverage(4, 0, 0, 4, 2))
        .containsExactly(0.75f, 1, 0.5f, 0.25f, 1, 1, 0.5f, 0);
  }

  @ParameterizedTest
  @ValueSource(doubles = {8, 9, 10, 11, 11.3})
  void preservesAreaOfTwoPixelStalkAtAnyOffset(double offset) {
    assertThat(
            sumValues(createRectangle(offset, 0, offset + 2, 40).computeCoverage(4, 0, 0, 10, 10)))
        .isCloseTo(5, within(0.01));
    assertThat(
            sumValues(createRectangle(0, offset, 40, offset + 2).computeCoverage(4, 0, 0, 10, 10)))
        .isCloseTo(5, within(0.01));
  }

  @Property(tries = 100, seed = "2")
  void matchesCoverageWithSupersampledMaskAndClippedArea(@ForAll long seed) {
    Region region = Region.fromPolygon(new Random(seed).doubles(12, 0, 32).toArray());
    Mask supersampledMask = region.transform(Affine.scale(16, 16)).toMask(512, 512);
    float[] cellCoverage = region.computeCoverage(4, 2, 1, 6, 7);
    for (int i = 0; i < cellCoverage.length; i++) {
      int x = 64 * (2 + i % 4);
      int y = 64 * (1 + i / 4);
      double expectedCoverage =
          (double)
                  supersampledMask.computeIntersectionArea(
                      createRectangle(x, y, x + 64, y + 64).toMask(512, 512))
              / 4096;
      assertThat((double) cellCoverage[i]).isCloseTo(expectedCoverage, within(0.04));
    }
    assertThat(region.clip(new Box(8, 4, 24, 28)).computeArea())
        .isCloseTo(16 * sumValues(cellCoverage), within(0.05));
  }

  @Test
  void computesTightBoxForClippedConcavePolygon() {
    Region concavePolygon =
        Region.fromPolygon(10, 20, 10, 24, -9, 24, -9, -9, 50, -9, 50, -5, -5, -5, -5, 20);
    Label clippedLabel = Label.of(0, concavePolygon).clip(100, 100);
    assertThat(clippedLabel.box()).isEqualTo(new Box(0, 20, 10, 24));
    assertThat(clippedLabel.transform(Affine.shift(5, 5)).box()).isEqualTo(new Box(5, 25, 15, 29));
  }

  @Test
  void dropsMostlyClippedLabelsAndRetainsThinStalks() {
    Label thinLabel = Label.of(0, createRectangle(30, 5, 30.8, 45));
    Label halfClippedLabel = Label.of(1, createRectangle(-20, 10, 40, 12));
    Label mostlyClippedLabel = Label.of(2, createRectangle(-30, 20, 12, 50));
    Sample sample =
        new Sample(
            Image.filled(64, 64, 0), List.of(thinLabel, halfClippedLabel, mostlyClippedLabel));
    assertThat(sample.transformLabels(Affine.shift(-10, 0), 64, 64))
        .extracting(Label::classIndex)
        .containsExactly(0, 1);
  }
}
