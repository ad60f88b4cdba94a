package org.lotuspick.examples;

import java.util.Optional;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseSource;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Use it with `pick --poses NAME`.
@Component
@Part(name = "example", summary = "A constant flange pose at the base origin")
public final class PoseSourceExample implements PoseSource {
  @Override
  public boolean accepts(String source) {
    return source.equals("example");
  }

  @Override
  public PoseStream open(String source, Options options) {
    return _ -> Optional.of(Pose.IDENTITY);
  }
}
