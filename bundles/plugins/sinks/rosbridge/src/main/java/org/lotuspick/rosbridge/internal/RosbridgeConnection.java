package org.lotuspick.rosbridge.internal;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.OptionSpec;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// A connection to a rosbridge server, for one sending thread. It is unusable after any failure.
final class RosbridgeConnection implements AutoCloseable {
  static final OptionSpec<String> BASE_FRAME =
      OptionSpec.text("baseFrame", "The name of the robot's base frame.")
          .withDefault(RosMessages.DEFAULT_BASE_FRAME)
          .withDefaultText("the calibration's, or else " + RosMessages.DEFAULT_BASE_FRAME);

  private static final Duration TIMEOUT = Duration.ofSeconds(2);
  private static final String TIMEOUT_MESSAGE = "rosbridge response timed out";
  private static final int MAX_MESSAGE_LENGTH = 1 << 20;

  private final HttpClient client =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
  private final WebSocket socket;
  private volatile CompletableFuture<Boolean> pongReceived = new CompletableFuture<>();
  private volatile CompletableFuture<?> pendingResponse = pongReceived;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /// @param publishHandler receives the `topic` and `msg` of each `publish` that the server sends
  RosbridgeConnection(URI serverUri, BiConsumer<String, JsonNode> publishHandler)
      throws IOException, InterruptedException {
    try {
      var listener = new MessageListener(publishHandler);
      socket =
          awaitResult(
              client.newWebSocketBuilder().connectTimeout(TIMEOUT).buildAsync(serverUri, listener));
    } catch (Throwable e) {
      client.shutdownNow();
      throw e;
    }
  }

  static URI parseUrl(String url) {
    try {
      URI serverUri = new URI(url);
      if (serverUri.getHost() != null && url.matches("wss?://[^#]*")) {
        return serverUri;
      }
    } catch (URISyntaxException _) {
      // Reported below, like every other invalid URL.
    }
    throw new BadInputException(
        "'%s' is not a valid rosbridge URL such as ws://localhost:9090".formatted(url));
  }

  /// Declares an option whose value is a ROS 2 topic name.
  static OptionSpec<String> declareTopic(String key, String description) {
    return OptionSpec.text(key, description)
        .withConstraint(
            "a topic such as /robot/topic",
            topic -> topic.matches("/?[A-Za-z_]\\w*(/[A-Za-z_]\\w*)*"));
  }

  void sendOperation(Map<String, ?> operation) throws IOException, InterruptedException {
    awaitResult(socket.sendText(JsonMapper.shared().writeValueAsString(operation), true));
  }

  void subscribe(String topic, String type) throws IOException, InterruptedException {
    sendOperation(Map.of("op", "subscribe", "topic", topic, "type", type));
  }

  /// Throws unless the server is alive. Its pong bypasses the queued operations.
  void ping() throws IOException, InterruptedException {
    pongReceived = new CompletableFuture<>();
    awaitResult(socket.sendPing(ByteBuffer.allocate(0)));
    awaitResponse(pongReceived, TIMEOUT_MESSAGE);
  }

  /// Waits until `response` completes or the connection fails.
  ///
  /// @param timeoutMessage the error message on timeout
  void awaitResponse(CompletableFuture<?> response, String timeoutMessage)
      throws IOException, InterruptedException {
    pendingResponse = response;
    awaitResult(response, timeoutMessage);
  }

  @Override
  public void close() {
    socket.abort();
    client.shutdownNow();
  }

  private <T> T awaitResult(Future<T> future) throws IOException, InterruptedException {
    return awaitResult(future, TIMEOUT_MESSAGE);
  }

  private <T> T awaitResult(Future<T> future, String timeoutMessage)
      throws IOException, InterruptedException {
    try {
      throwIfFailed();
      T result = future.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
      throwIfFailed();
      return result;
    } catch (TimeoutException e) {
      throw new IOException(timeoutMessage, e);
    } catch (ExecutionException e) {
      throwIfFailed();
      throw new IOException(
          e.getCause() instanceof ConnectException
              ? "rosbridge cannot be reached"
              : "rosbridge: " + e.getCause(),
          e);
    }
  }

  /// @throws IllegalStateException if the listener failed for a reason other than bad input
  private void throwIfFailed() throws IOException {
    switch (failure.get()) {
      case null -> {}
      case IOException e ->
          throw new IOException("rosbridge: " + Objects.toString(e.getMessage(), e.toString()), e);
      case BadInputException e -> throw new IOException("rosbridge: " + e.getMessage(), e);
      case JacksonException e -> throw new IOException("rosbridge: " + e.getOriginalMessage(), e);
      case Throwable e -> throw new IllegalStateException("the rosbridge listener failed: " + e, e);
    }
  }

  private void recordFailure(Throwable cause) {
    failure.compareAndSet(null, cause);
    pendingResponse.complete(null);
  }

  private final class MessageListener implements WebSocket.Listener {
    private final BiConsumer<String, JsonNode> publishHandler;
    private final StringBuilder messageBuffer = new StringBuilder();

    MessageListener(BiConsumer<String, JsonNode> publishHandler) {
      this.publishHandler = publishHandler;
    }

    @Override
    public @Nullable CompletionStage<?> onText(
        WebSocket webSocket, CharSequence fragment, boolean isLast) {
      if (messageBuffer.append(fragment).length() > MAX_MESSAGE_LENGTH) {
        recordFailure(new IOException("a message exceeds " + MAX_MESSAGE_LENGTH + " characters"));
        return null;
      }
      if (isLast) {
        JsonNode operation = JsonMapper.shared().readTree(messageBuffer.toString());
        messageBuffer.setLength(0);
        String operationName = operation.path("op").asString("");
        if (operationName.equals("publish")) {
          publishHandler.accept(operation.path("topic").asString(""), operation.path("msg"));
        } else if (operationName.equals("status")
            && operation.path("level").asString("").equals("error")) {
          recordFailure(new IOException(operation.path("msg").asString("")));
        }
      }
      webSocket.request(1);
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onPong(WebSocket webSocket, ByteBuffer message) {
      pongReceived.complete(true);
      webSocket.request(1);
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(
        WebSocket webSocket, int statusCode, String reason) {
      recordFailure(new IOException("the server closed the connection"));
      return null;
    }

    @Override
    public void onError(WebSocket webSocket, Throwable error) {
      recordFailure(error);
    }
  }
}
