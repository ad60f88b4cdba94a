package org.lotuspick.examples;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Backbone;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Each level halves the resolution. A site is a scope where recipes can insert attention.
@Component
@Part(name = "example", summary = "One strided convolution for each level")
public final class BackboneExample implements Backbone {
  @Override
  public List<Level> apply(Tensor image, Scope scope, Options options) {
    List<Level> levels = new ArrayList<>();
    Tensor x = image;
    for (int levelNumber = 1; levelNumber <= 5; levelNumber++) {
      Scope downsampleScope = scope.child("p" + levelNumber).child("down");
      x =
          downsampleScope.site(
              downsampleScope.block(
                  "cbs", x, Block.Spec.conv(scope.scale().channels(32 << levelNumber), 3, 2)));
      levels.add(new Level(levelNumber, x));
    }
    return levels;
  }
}
