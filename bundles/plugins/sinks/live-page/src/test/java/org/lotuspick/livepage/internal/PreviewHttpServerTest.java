package org.lotuspick.livepage.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.vision.Image;

final class PreviewHttpServerTest {
  private static final Image IMAGE = Image.filled(4, 4, 0);
  private static final Picks PICKS =
      new Picks("frame", 4, 4, null, Picks.Space.CAMERA, List.of(), List.of());

  private static Outlet openFailingOutlet() throws IOException {
    Outlet outlet =
        new PreviewHttpServer(
            0,
            (ResultVisualizer)
                Proxy.newProxyInstance(
                    ResultVisualizer.class.getClassLoader(),
                    new Class<?>[] {ResultVisualizer.class},
                    (_, _, _) -> {
                      throw new NoClassDefFoundError("org/example/Missing");
                    }));
    // The first request loads classes, for longer than a frame stays fresh on a busy machine.
    assertThat(requestStatus(outlet, "frame")).isEqualTo(200);
    return outlet;
  }

  private static int requestStatus(Outlet outlet, String path) throws IOException {
    var connection =
        (HttpURLConnection) URI.create(outlet.destination() + path).toURL().openConnection();
    try {
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }

  @Test
  void reportsRequestErrorOnceOnNextSend() throws Exception {
    try (Outlet outlet = openFailingOutlet()) {
      outlet.send(IMAGE, PICKS);
      assertThat(requestStatus(outlet, "frame")).isEqualTo(500);
      assertThatThrownBy(() -> outlet.send(IMAGE, PICKS))
          .hasMessageContaining("NoClassDefFoundError: org/example/Missing");
      assertThat(requestStatus(outlet, "")).isEqualTo(200);
      assertThat(requestStatus(outlet, "other")).isEqualTo(404);
      outlet.send(IMAGE, PICKS);
    }
  }

  @Test
  void reportsRequestErrorAfterLastFrameOnClose() throws Exception {
    Outlet outlet = openFailingOutlet();
    outlet.send(IMAGE, PICKS);
    assertThat(requestStatus(outlet, "frame")).isEqualTo(500);
    assertThatThrownBy(outlet::close).hasRootCauseInstanceOf(NoClassDefFoundError.class);
  }
}
