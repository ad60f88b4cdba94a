package org.lotuspick.support.geometry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Mask;

class CocoRleTest {

  /// The run lengths and areas are pycocotools' for these polygons.
  @ParameterizedTest
  @CsvSource({
    "1.2 0.7 10.6 2.4 7.5 9.9 5.1 4.2 0.4 8.3, 71351O100O2O02N3MN2M3N:, 47",
    "-3 2.5 6.3 -2 14 7.7 4.5 13, 1633Nc10]N1O1O2ML, 103",
    "2 1 3.4 1 9.9 9.5 8.6 9.5, e0191001O01O01O00:, 12"
  })
  void rasterizesPolygonsLikePycocotools(String coordinates, String expectedRle, int expectedArea) {
    Mask mask =
        Region.fromPolygon(
                Arrays.stream(coordinates.split(" ", -1))
                    .mapToDouble(Double::parseDouble)
                    .toArray())
            .toMask(12, 10);
    assertThat(mask).isEqualTo(CocoRle.decode(expectedRle, 12, 10));
    assertThat(mask.computeArea()).isEqualTo(expectedArea);
  }

  @Test
  void requiresRunLengthsToSumToPixelCount() {
    assertThat(CocoRle.decode(new long[] {2, 4}, 2, 3))
        .isEqualTo(Mask.fromPredicate(0, 0, 2, 3, (x, y) -> x == 1 || y == 2));
    assertThatThrownBy(() -> CocoRle.decode(new long[] {2, 5}, 2, 3)).hasMessageContaining("2 x 3");
  }
}
