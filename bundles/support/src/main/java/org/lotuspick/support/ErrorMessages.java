package org.lotuspick.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.LotusException;

/// Converts a throwable to the line that a user reads. Only a defect shows its class name.
public final class ErrorMessages {
  private ErrorMessages() {}

  /// The whole message, with its lines joined.
  public static String formatLine(Throwable throwable) {
    return joinLines(formatMessage(throwable));
  }

  /// The last line of the message, where a native library puts the cause after its traceback.
  public static String formatLastLine(Throwable throwable) {
    return formatMessage(throwable).strip().lines().reduce("", (_, line) -> line);
  }

  public static String joinLines(String message) {
    return message.strip().replaceAll("\\s*\\R\\s*", " ");
  }

  /// Removes the wrappers that only transport a cause across a thread or a method signature.
  public static Throwable unwrapCause(Throwable throwable) {
    Throwable cause = throwable.getCause();
    return switch (throwable) {
      case ExecutionException _,
          CompletionException _,
          UncheckedIOException _,
          InvocationTargetException _
          when cause != null ->
          unwrapCause(cause);
      default -> throwable;
    };
  }

  private static String formatMessage(Throwable throwable) {
    Throwable cause = unwrapCause(throwable);
    return switch (cause) {
      case FileSystemException e when e.getFile() != null ->
          formatMessage(BadInputException.of(Path.of(e.getFile()), e));
      case LotusException _, IOException _ ->
          Objects.toString(cause.getMessage(), cause.toString());
      case OutOfMemoryError e ->
          "out of memory (%s), with a heap of up to %s MB; raise it with LOTUS_JAVA_OPTIONS=-Xmx8g"
              .formatted(e.getMessage(), Runtime.getRuntime().maxMemory() >> 20);
      default -> cause.toString();
    };
  }
}
