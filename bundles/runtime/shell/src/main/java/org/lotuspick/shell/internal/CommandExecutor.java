package org.lotuspick.shell.internal;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.felix.gogo.runtime.EOFError;
import org.apache.felix.gogo.runtime.Parser;
import org.apache.felix.gogo.runtime.SyntaxError;

/// Executes Gogo command lines, in the local container or in a remote one.
interface CommandExecutor {
  /// Runs `line`, prints the result or the error, and returns the exit status.
  ///
  /// @param errorPrefix the location that is prepended to an error message
  int run(String line, String errorPrefix);

  /// Interrupts the running command, as on Ctrl-C. Called from another thread.
  void interrupt();

  /// Whether the session has ended and accepts no more lines.
  boolean isEnded();

  /// Runs lines as they are read. A failure stops execution only if `scriptFile` is present.
  ///
  /// @return the last nonzero exit status, or 0
  default int runLines(BufferedReader reader, Optional<Path> scriptFile) throws IOException {
    int exitStatus = 0;
    int lineNumber = 0;
    String pendingInput = "";
    String line;
    while (!isEnded()
        && (exitStatus == 0 || scriptFile.isEmpty())
        && (line = reader.readLine()) != null) {
      pendingInput += line.replace("\uFEFF", "") + "\n";
      lineNumber++;
      if (isComplete(pendingInput)) {
        String errorPrefix =
            scriptFile.isPresent() ? scriptFile.get() + ":" + lineNumber + ": " : "";
        int lineStatus = run(pendingInput, errorPrefix);
        exitStatus = lineStatus == 0 ? exitStatus : lineStatus;
        pendingInput = "";
      }
    }
    return pendingInput.isEmpty()
        ? exitStatus
        : run(pendingInput, scriptFile.map(file -> file + ": ").orElse(""));
  }

  private static boolean isComplete(String input) {
    try {
      new Parser(input).program();
      return !input.endsWith("\\\n");
    } catch (SyntaxError e) {
      return !(e instanceof EOFError);
    }
  }
}
