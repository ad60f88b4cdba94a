package org.lotuspick.pyramidnecks.internal;

import java.util.List;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Neck;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Path aggregation (Liu et al., 2018).
@Component
@Part(name = "pan", summary = "Top-down and bottom-up pathways")
public final class Pan implements Neck {
  @Override
  public List<OptionSpec<?>> listOptions() {
    return PyramidPathways.OPTIONS;
  }

  @Override
  public List<Level> apply(
      List<Level> levels, int minLevel, int maxLevel, Scope scope, Options options) {
    PyramidPathways pathways = new PyramidPathways(scope, options);
    return pathways.buildBottomUp(pathways.buildTopDown(levels, minLevel).getFirst(), maxLevel);
  }
}
