package org.lotuspick.api.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.lotuspick.api.vision.Mask;

class KeyholePolygonTest {
  @Property(tries = 200, seed = "1")
  void encodesComponentsAndHolesInOnePolygon(@ForAll long seed) {
    Random random = new Random(seed);
    double density = random.nextDouble();
    Mask mask = Mask.fromPredicate(0, 0, 24, 18, (_, _) -> random.nextDouble() < density);
    assertThat(Region.fromPolygon(KeyholePolygon.of(mask)).toMask(24, 18)).isEqualTo(mask);
  }
}
