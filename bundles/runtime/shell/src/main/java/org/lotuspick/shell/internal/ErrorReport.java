package org.lotuspick.shell.internal;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.felix.gogo.runtime.CommandNotFoundException;
import org.apache.felix.gogo.runtime.SyntaxError;
import org.lotuspick.api.LotusException;
import org.lotuspick.support.ErrorMessages;
import org.osgi.framework.BundleException;

/// The user-facing form of an exception: a one-line message and an exit status.
record ErrorReport(int exitStatus, String message) {
  static final int EXIT_INTERNAL_ERROR = 1;
  static final int EXIT_BAD_INPUT = 2;
  static final ErrorReport INTERRUPTED = new ErrorReport(130, "interrupted");

  ErrorReport {
    message = ErrorMessages.joinLines(message);
  }

  static ErrorReport of(Throwable throwable, CommandRegistry registry) {
    Throwable cause = ErrorMessages.unwrapCause(throwable);
    String line = ErrorMessages.formatLine(cause);
    return switch (cause) {
      case AttachCommand.RemoteCommandException e -> new ErrorReport(e.exitStatus, "");
      case InterruptedException _, CancellationException _, ClosedByInterruptException _ ->
          INTERRUPTED;
      case LotusException _, IOException _ -> new ErrorReport(EXIT_BAD_INPUT, line);
      case SyntaxError _, BundleException _ -> fromBadInput(cause);
      case CommandNotFoundException e ->
          fromBadInput(registry.createUnknownCommandException(List.of(e.getCommand())));
      case OutOfMemoryError _ -> new ErrorReport(EXIT_INTERNAL_ERROR, line);
      // Gogo's built-in commands reject arguments with arbitrary exception types.
      case Exception e when isFromGogo(e) -> fromBadInput(e);
      default ->
          new ErrorReport(EXIT_INTERNAL_ERROR, line + " (LOTUS_DEBUG=1 prints the stack trace)");
    };
  }

  private static ErrorReport fromBadInput(Throwable throwable) {
    return new ErrorReport(
        EXIT_BAD_INPUT, Objects.toString(throwable.getMessage(), throwable.toString()));
  }

  private static boolean isFromGogo(Exception e) {
    return Stream.of(e.getStackTrace())
        .noneMatch(frame -> frame.getClassName().startsWith("org.lotuspick."));
  }
}
