package org.lotuspick.examples;

import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Point;
import org.osgi.service.component.annotations.Component;

/// Use it with `pick --pairing NAME`.
@Component
@Part(name = "example", summary = "Pairs a fruit with the first stalk that starts near it")
public final class PairingExample implements Pairing {
  @Override
  public Step prepare(Options options) {
    return (fruits, stalks, _) ->
        fruits.stream()
            .flatMap(fruit ->
                stalks.stream()
                    .filter(stalk -> startsNearFruit(stalk.box(), fruit.box()))
                    .limit(1)
                    .map(stalk -> new Pair(fruit, stalk)))
            .toList();
  }

  private static boolean startsNearFruit(Box stalkBox, Box fruitBox) {
    return new Point(stalkBox.centre().x(), stalkBox.y1()).distanceTo(fruitBox.centre())
        < fruitBox.width();
  }
}
