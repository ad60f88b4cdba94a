package org.lotuspick.livepage.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.lotuspick.api.IoFailureException;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.sink.TargetSink;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

@Component
@Part(name = "page", summary = "A live preview on a web page at localhost")
public final class WebPreviewSink implements TargetSink {
  private static final OptionSpec<Integer> PORT =
      OptionSpec.integer(
              "port", 0, 65535, "The TCP port on the loopback interface; 0 selects a free one.")
          .withDefault(8377);

  private final ResultVisualizer visualizer;

  @Activate
  public WebPreviewSink(@Reference ResultVisualizer visualizer) {
    this.visualizer = visualizer;
  }

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(PORT);
  }

  @Override
  public Outlet open(Options options, Path baseDirectory) {
    int port = options.get(PORT);
    try {
      return new PreviewHttpServer(port, visualizer);
    } catch (IOException e) {
      throw new IoFailureException(
          "the preview server cannot bind port %d: %s".formatted(port, e.getMessage()), e);
    }
  }
}
