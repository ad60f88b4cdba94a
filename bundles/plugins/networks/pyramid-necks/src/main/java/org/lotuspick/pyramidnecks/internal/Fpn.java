package org.lotuspick.pyramidnecks.internal;

import java.util.List;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Neck;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// A feature pyramid network (Lin et al., 2017): the top-down pathway of PAN.
@Component
@Part(name = "fpn", summary = "Top-down pathway only")
public final class Fpn implements Neck {
  @Override
  public List<OptionSpec<?>> listOptions() {
    return PyramidPathways.OPTIONS;
  }

  @Override
  public List<Level> apply(
      List<Level> levels, int minLevel, int maxLevel, Scope scope, Options options) {
    return new PyramidPathways(scope, options)
        .buildTopDown(levels, minLevel)
        .subList(0, maxLevel - minLevel + 1);
  }
}
