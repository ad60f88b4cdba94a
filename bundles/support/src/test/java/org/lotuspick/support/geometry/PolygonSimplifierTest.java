package org.lotuspick.support.geometry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Mask;

class PolygonSimplifierTest {
  @Test
  void approximatesMaskWithFewVertices() {
    Mask fruitMask = Mask.fromPredicate(0, 0, 200, 200, (x, y) -> Math.hypot(x - 100, y - 60) < 50);
    Mask stalkMask =
        Mask.fromPredicate(
            0, 0, 200, 200, (x, y) -> Math.abs(x - 50 - y * y / 400.0) < 2 && (y < 80 || y > 100));
    for (Mask mask : List.of(fruitMask, stalkMask)) {
      Region simplifiedRegion = PolygonSimplifier.simplifyMask(mask);
      assertThat(simplifiedRegion.toMask(200, 200).computeIou(mask)).isGreaterThan(0.9);
      assertThat(simplifiedRegion.toPolygons())
          .hasSize(mask.equals(fruitMask) ? 1 : 2)
          .allMatch(coordinates -> coordinates.length / 2 < 50);
    }
    assertThat(
            PolygonSimplifier.simplifyMask(Mask.fromPredicate(0, 0, 0, 0, (_, _) -> true))
                .toPolygons())
        .isEmpty();
  }
}
