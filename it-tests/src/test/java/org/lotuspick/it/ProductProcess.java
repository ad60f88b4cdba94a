package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/// A distribution's process, whose output is captured asynchronously.
public final class ProductProcess implements AutoCloseable {
  private final Process process;
  private final ByteArrayOutputStream stdoutBuffer = new ByteArrayOutputStream();
  private final ByteArrayOutputStream stderrBuffer = new ByteArrayOutputStream();
  private final CompletableFuture<Void> outputCompletion;

  ProductProcess(Process process) {
    this.process = process;
    outputCompletion =
        CompletableFuture.allOf(
            copyAsync(process.getInputStream(), stdoutBuffer),
            copyAsync(process.getErrorStream(), stderrBuffer));
  }

  /// For signals: `destroy` sends SIGTERM and `destroyForcibly` SIGKILL.
  public ProcessHandle getHandle() {
    return process.toHandle();
  }

  /// Returns the resident set size. Skips the test if `/proc` is unavailable.
  public long readResidentMegabytes() throws IOException {
    Path statusFile = Path.of("/proc/" + process.pid() + "/status");
    assumeTrue(Files.exists(statusFile), "skipped: memory is read from Linux's /proc");
    return Files.readAllLines(statusFile).stream()
            .filter(line -> line.startsWith("VmRSS"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .sum()
        / 1024;
  }

  /// Standard output so far.
  public String getStdout() {
    return stdoutBuffer.toString(StandardCharsets.UTF_8);
  }

  /// Standard error so far.
  public String getStderr() {
    return stderrBuffer.toString(StandardCharsets.UTF_8);
  }

  /// Writes a line to standard input.
  public void writeLine(String line) {
    try {
      process.outputWriter(StandardCharsets.UTF_8).append(line).append('\n').flush();
    } catch (IOException e) {
      throw new UncheckedIOException(getStderr(), e);
    }
  }

  /// Polls until `condition` is true. Fails the test if the process exits first.
  public void waitUntil(BooleanSupplier condition) {
    await()
        .atMost(Product.TIMEOUT)
        .pollInterval(Duration.ofMillis(20))
        .until(() -> {
          boolean hasExited = outputCompletion.isDone();
          boolean isSatisfied = condition.getAsBoolean();
          assertThat(isSatisfied || !hasExited)
              .as("the process exited; stderr: %s", getStderr())
              .isTrue();
          return isSatisfied;
        });
  }

  /// Closes standard input and waits for the process to exit.
  public CommandResult waitForExit() {
    try {
      process.getOutputStream().close();
      outputCompletion.get(Product.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      return new CommandResult(process.waitFor(), getStdout(), getStderr());
    } catch (IOException | InterruptedException | ExecutionException | TimeoutException e) {
      throw new AssertionError("the process did not exit; stderr: " + getStderr(), e);
    }
  }

  @Override
  public void close() {
    getHandle().destroy();
    process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().destroyForcibly();
  }

  private static CompletableFuture<Void> copyAsync(InputStream source, OutputStream destination) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            source.transferTo(destination);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        task -> Thread.ofPlatform().daemon().start(task));
  }
}
