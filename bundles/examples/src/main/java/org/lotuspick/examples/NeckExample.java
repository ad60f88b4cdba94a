package org.lotuspick.examples;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Neck;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Adds each level to the next finer one.
@Component
@Part(name = "example", summary = "Sums the levels from the top down")
public final class NeckExample implements Neck {
  @Override
  public List<Level> apply(
      List<Level> levels, int minLevel, int maxLevel, Scope scope, Options options) {
    List<Level> fusedLevels = new ArrayList<>();
    for (Level level : levels.reversed()) {
      if (level.number() >= minLevel) {
        Scope levelScope = scope.child(level.name()).child("reduce");
        Tensor x =
            levelScope.site(
                levelScope.cbs("lateral", level.features(), scope.scale().channels(256), 1));
        fusedLevels.addFirst(
            new Level(
                level.number(),
                fusedLevels.isEmpty() ? x : x.plus(fusedLevels.getFirst().features().upsample(2))));
      }
    }
    return fusedLevels.subList(0, maxLevel - minLevel + 1);
  }
}
