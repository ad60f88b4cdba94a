package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Headless Chromium without a network, driven by its DevTools protocol over a pipe.
final class HeadlessBrowser implements AutoCloseable {
  private final Process process;
  private final Scanner messageScanner;
  private final List<JsonNode> events = new ArrayList<>();
  private String sessionId = "";
  private int lastRequestId;

  /// @param profileDirectory an empty directory for the user profile
  HeadlessBrowser(Path profileDirectory) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                // The protocol uses file descriptors 3 and 4.
                "sh",
                "-c",
                "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null",
                "sh",
                "--headless",
                "--remote-debugging-pipe",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + profileDirectory));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    // Unblocks any pending read after the timeout.
    CompletableFuture.delayedExecutor(Product.TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .execute(process::destroy);
    messageScanner =
        new Scanner(process.getInputStream(), StandardCharsets.UTF_8).useDelimiter("\0");
    JsonNode targetId =
        sendRequest("Target.createTarget", Map.of("url", "about:blank")).get("targetId");
    sessionId =
        sendRequest("Target.attachToTarget", Map.of("targetId", targetId, "flatten", true))
            .get("sessionId")
            .asString();
    for (String domain : List.of("Page", "Log", "Runtime", "Network")) {
      sendRequest(domain + ".enable", Map.of());
    }
    sendRequest("Page.setLifecycleEventsEnabled", Map.of("enabled", true));
  }

  static boolean isInstalled() {
    return Pattern.compile(":")
        .splitAsStream(System.getenv("PATH"))
        .anyMatch(directory -> Files.isExecutable(Path.of(directory, "chromium")));
  }

  /// Blocks until `page` has loaded in a viewport that is `viewportWidth` pixels wide.
  void openPage(Path page, int viewportWidth) throws IOException {
    sendRequest(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", viewportWidth, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    events.clear();
    JsonNode loaderId =
        sendRequest("Page.navigate", Map.of("url", page.toUri().toString())).get("loaderId");
    while (getEvents("Page.lifecycleEvent")
        .noneMatch(event ->
            event.path("loaderId").equals(loaderId)
                && event.path("name").asString().equals("load"))) {
      events.add(readMessage());
    }
  }

  /// The value of a JavaScript expression in the page.
  JsonNode evaluateScript(String expression) throws IOException {
    JsonNode result =
        sendRequest("Runtime.evaluate", Map.of("expression", expression, "returnByValue", true));
    assertThat(result.has("exceptionDetails")).as("%s", result).isFalse();
    return result.at("/result/value");
  }

  /// All log entries, console calls and uncaught exceptions.
  List<JsonNode> getConsoleEvents() {
    return Stream.of("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown")
        .flatMap(this::getEvents)
        .toList();
  }

  /// The URLs that the page requested, including its own.
  List<String> getRequestUrls() {
    return getEvents("Network.requestWillBeSent")
        .map(event -> event.at("/request/url").asString())
        .toList();
  }

  /// Chromium exits when its pipe is closed.
  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }

  private Stream<JsonNode> getEvents(String method) {
    return events.stream()
        .filter(event -> event.path("method").asString("").equals(method))
        .map(event -> event.get("params"));
  }

  private JsonNode sendRequest(String method, Map<String, Object> parameters) throws IOException {
    Map<String, Object> request =
        new HashMap<>(Map.of("id", ++lastRequestId, "method", method, "params", parameters));
    if (!sessionId.isEmpty()) {
      request.put("sessionId", sessionId);
    }
    process
        .outputWriter(StandardCharsets.UTF_8)
        .append(JsonMapper.shared().writeValueAsString(request))
        .append('\0')
        .flush();
    JsonNode message = readMessage();
    for (; message.path("id").asInt(0) != lastRequestId; message = readMessage()) {
      events.add(message);
    }
    assertThat(message.has("error")).as("%s", message).isFalse();
    return message.get("result");
  }

  private JsonNode readMessage() {
    return JsonMapper.shared().readTree(messageScanner.next());
  }
}
