package org.lotuspick.shell.internal;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.felix.gogo.jline.Highlighter;
import org.apache.felix.gogo.jline.Parser;
import org.apache.felix.gogo.jline.Shell;
import org.apache.felix.service.command.CommandSession;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/// The interactive shell: Gogo JLine's parser and highlighter, with history and completion.
///
/// @param gogoSession provides the commands and working directory for highlighting and completion
record InteractiveShell(
    CommandExecutor executor,
    CommandSession gogoSession,
    CommandRegistry registry,
    Path historyFile) {
  /// Runs lines from the terminal or, without one, from standard input, until end of input.
  int run() throws IOException {
    if (Optional.ofNullable(System.console()).filter(java.io.Console::isTerminal).isEmpty()) {
      return runPipedInput();
    }
    try (Terminal terminal = TerminalBuilder.builder().system(true).build()) {
      runReadEvalPrintLoop(terminal);
      return 0;
    }
  }

  private int runPipedInput() throws IOException {
    // A channel, unlike System.in, lets a blocked read be interrupted.
    InputStream in = Channels.newInputStream(new FileInputStream(FileDescriptor.in).getChannel());
    try {
      return executor.runLines(
          new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8)), Optional.empty());
    } catch (ClosedByInterruptException e) {
      return ErrorReport.INTERRUPTED.exitStatus();
    }
  }

  private void runReadEvalPrintLoop(Terminal terminal) {
    LineReader reader =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .parser(new Parser())
            .highlighter(new Highlighter(gogoSession))
            .completer(new ShellCompleter(registry, gogoSession))
            .variable(LineReader.HISTORY_FILE, historyFile)
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
            .build();
    gogoSession.put("#" + Shell.VAR_TERMINAL, null);
    gogoSession.put(Shell.VAR_TERMINAL, terminal);
    gogoSession.put(Shell.VAR_READER, reader);
    terminal.handle(Terminal.Signal.INT, _ -> executor.interrupt());
    terminal.writer().println("LotusPick. 'help' lists the commands, Tab completes, Ctrl-D exits.");
    while (!executor.isEnded()) {
      try {
        executor.run(reader.readLine("lotus> "), "");
      } catch (UserInterruptException e) {
        // Ctrl-C discards the line. A thread interrupt throws the same exception, and exits.
        if (Thread.currentThread().isInterrupted()) {
          return;
        }
      } catch (EndOfFileException e) {
        return;
      }
    }
  }
}
