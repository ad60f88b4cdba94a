package org.lotuspick.livepage.internal;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.support.pick.TargetJson;
import tools.jackson.databind.json.JsonMapper;

/// Serves the page at `/`, and the latest frame at `/frame`.
final class PreviewHttpServer implements Outlet {
  private static final Duration MAX_FRAME_AGE = Duration.ofSeconds(2);
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

  private static final byte[] NO_BODY = {};

  private record Response(int status, String contentType, byte[] body) {}

  private record LatestFrame(Image image, Picks picks, long arrivalNanos) {}

  private final ResultVisualizer visualizer;
  private final HttpServer server;
  private final ExecutorService requestExecutor = Executors.newVirtualThreadPerTaskExecutor();
  private volatile @Nullable LatestFrame latestFrame;

  /// The first unreported failure of a request thread, which the HTTP server would discard.
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  PreviewHttpServer(int port, ResultVisualizer visualizer) throws IOException {
    this.visualizer = visualizer;
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    server = HttpServer.create(address, 0, "/", this::handleRequest);
    server.setExecutor(requestExecutor);
    server.start();
  }

  @Override
  public String destination() {
    return "http://localhost:" + server.getAddress().getPort() + "/";
  }

  @Override
  public boolean flagsInferredDepth() {
    return true;
  }

  @Override
  public void send(Image image, Picks picks) throws IOException {
    latestFrame = new LatestFrame(image, picks, System.nanoTime());
    throwIfRequestFailed();
  }

  @Override
  public void close() {
    server.stop(0);
    requestExecutor.shutdownNow();
    try {
      throwIfRequestFailed();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void throwIfRequestFailed() throws IOException {
    Throwable cause = failure.getAndSet(null);
    if (cause != null) {
      throw new IOException("a request for the page failed: " + cause, cause);
    }
  }

  /// Throws only if the client has disconnected, which is not the sink's failure.
  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      Response response;
      try {
        response = createResponse(exchange);
      } catch (Throwable e) {
        failure.compareAndSet(null, e);
        response = new Response(500, "text/plain", NO_BODY);
      }
      exchange.getResponseHeaders().set("Content-Type", response.contentType);
      exchange.getResponseHeaders().set("Cache-Control", "no-store");

      exchange.sendResponseHeaders(response.status, response.body.length);
      exchange.getResponseBody().write(response.body);
    }
  }

  private Response createResponse(HttpExchange exchange) throws IOException {
    // Validates the Host header, so that another site cannot read frames by DNS rebinding.
    String host = String.valueOf(exchange.getRequestHeaders().getFirst("Host"));
    if (!LOOPBACK_HOST.matcher(host).matches()) {
      return new Response(403, "text/plain", NO_BODY);
    }
    return switch (exchange.getRequestURI().getPath()) {
      case "/" -> new Response(200, "text/html; charset=utf-8", readPageHtml());
      case "/frame" ->
          new Response(
              200, "application/json", JsonMapper.shared().writeValueAsBytes(describeFrame()));
      default -> new Response(404, "text/plain", NO_BODY);
    };
  }

  /// The image and its targets are in one response, so that they always match.
  private Map<String, Object> describeFrame() {
    LatestFrame frame = latestFrame;
    if (frame == null || System.nanoTime() - frame.arrivalNanos > MAX_FRAME_AGE.toNanos()) {
      return Map.of();
    }
    byte[] jpeg = ImageCodec.encode(visualizer.drawPicks(frame.image, frame.picks), "jpg");
    return Map.of(
        "jpeg", Base64.getEncoder().encodeToString(jpeg), "picks", TargetJson.of(frame.picks));
  }

  private static byte[] readPageHtml() throws IOException {
    try (InputStream input =
        requireNonNull(PreviewHttpServer.class.getResourceAsStream("page.html"))) {
      return input.readAllBytes();
    }
  }
}
