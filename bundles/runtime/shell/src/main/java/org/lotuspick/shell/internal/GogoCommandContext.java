package org.lotuspick.shell.internal;

import static org.lotuspick.shell.internal.ResultFormatter.formatJson;
import static org.lotuspick.shell.internal.ResultFormatter.formatText;

import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.felix.gogo.runtime.Parser;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Process;
import org.lotuspick.api.IoFailureException;
import org.lotuspick.api.Progress;
import org.lotuspick.shell.Invocation;

/// The Gogo session context of a running command. Created on the command's thread.
final class GogoCommandContext implements Invocation, AutoCloseable {
  private final CommandSession gogoSession;
  private final Path homeDirectory;
  private final PrintStream out;
  private final boolean isRedirected;
  private final ProgressDisplay progress;
  private final BooleanSupplier isJsonOutput;

  GogoCommandContext(CommandSession gogoSession, Path homeDirectory, BooleanSupplier isJsonOutput) {
    this.gogoSession = gogoSession;
    this.homeDirectory = homeDirectory;
    this.isJsonOutput = isJsonOutput;
    Process process = Process.Utils.current();
    out = process.out();
    // Output is not a TTY within `(...)` either, where the result must remain an object.
    isRedirected =
        !process.isTty(1)
            && process.job().command() instanceof Parser.Statement statement
            && !statement.redirections().isEmpty();
    int terminalWidth = ShellSession.of(gogoSession).map(ShellSession::getTerminalWidth).orElse(0);
    Consumer<String> errorOutput = text -> writeUninterruptibly(process.err(), text);
    progress =
        new ProgressDisplay(errorOutput, process.isTty(2) ? terminalWidth : 0, System::nanoTime);
  }

  @Override
  public Progress progress() {
    return progress;
  }

  @Override
  public void emit(Object result) {
    progress.close();
    String text = isJsonOutput.getAsBoolean() ? formatJson(result) : formatText(result);
    writeUninterruptibly(out, text + "\n");
    ShellSession.of(gogoSession).ifPresent(ShellSession::throwIfWriteFailed);
    // Gogo's stream to a file or a pipe discards the cause of a failed write.
    if (out.checkError()) {
      throw new IoFailureException(
          "standard output: the write failed; the disk is full, or the pipe is closed");
    }
  }

  /// Whether Gogo redirects the command's output to a file.
  boolean isRedirected() {
    return isRedirected;
  }

  @Override
  public Path home() {
    return homeDirectory;
  }

  @Override
  public Path folder() {
    return gogoSession.currentDir();
  }

  @Override
  public String nameOrPath(String argument) {
    Path path = resolvePath(argument);
    return Files.exists(path) ? path.toString() : argument;
  }

  @Override
  public boolean alone() {
    return ShellSession.of(gogoSession).map(ShellSession::isSingleCommand).orElse(false);
  }

  @Override
  public void close() {
    progress.close();
  }

  /// A relative path is resolved only after `cd` has left the process's working directory.
  Path resolvePath(String argument) {
    if (argument.startsWith("~/")) {
      return Path.of(System.getProperty("user.home"), argument.substring(2));
    }
    boolean hasChangedDirectory = !gogoSession.currentDir().equals(Path.of("").toAbsolutePath());
    return hasChangedDirectory ? gogoSession.currentDir().resolve(argument) : Path.of(argument);
  }

  /// Gogo's streams are channels, which close permanently on a write from an interrupted thread.
  private static void writeUninterruptibly(PrintStream stream, String text) {
    CompletableFuture.runAsync(() -> stream.print(text), Thread::startVirtualThread).join();
  }
}
