package org.lotuspick.shell.internal;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.felix.gogo.jline.Shell;
import org.apache.felix.gogo.runtime.Parser;
import org.apache.felix.gogo.runtime.SyntaxError;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.apache.felix.service.command.Function;
import org.apache.felix.service.command.Job;
import org.jline.terminal.impl.DumbTerminal;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/// One user's Gogo session: it runs lines, prints their results and errors, and can be interrupted.
final class ShellSession implements CommandExecutor, AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(ShellSession.class);

  private static final String SESSION_VARIABLE = ".lotus";
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(60);

  private final CommandSession gogoSession;
  private final CommandRegistry registry;
  private final CheckedPrintStream out;
  private final PrintStream err;
  private final int terminalWidth;
  private final Map<Thread, CountDownLatch> latchesByThread = new ConcurrentHashMap<>();
  private volatile boolean isSingleCommand;
  private volatile boolean isEnded;
  private volatile boolean isInterrupted;

  /// @param terminalWidth the width of the terminal that shows `err`, or 0 if there is none
  ShellSession(
      CommandProcessor processor,
      CommandRegistry registry,
      CheckedPrintStream out,
      PrintStream err,
      int terminalWidth) {
    this.registry = registry;
    this.out = out;
    this.err = err;
    this.terminalWidth = terminalWidth;
    gogoSession = processor.createSession(InputStream.nullInputStream(), out, err);
    gogoSession.put(SESSION_VARIABLE, this);
    gogoSession.put(Shell.VAR_SCOPE, "lotus:gogo:felix:*");
    gogoSession.put(Shell.VAR_PROCESSOR, processor);
    // A variable whose name starts with # is evaluated lazily; few commands read this one.
    Function terminalFactory = (_, _) -> new DumbTerminal(InputStream.nullInputStream(), out);
    gogoSession.put("#" + Shell.VAR_TERMINAL, terminalFactory);
    Function exitFunction = (_, _) -> endSession();
    gogoSession.put("exit", exitFunction);
  }

  static Optional<ShellSession> of(CommandSession gogoSession) {
    return Optional.ofNullable((ShellSession) gogoSession.get(SESSION_VARIABLE));
  }

  CommandSession getGogoSession() {
    return gogoSession;
  }

  int getTerminalWidth() {
    return terminalWidth;
  }

  boolean isSingleCommand() {
    return isSingleCommand;
  }

  /// Throws if a write to the session's standard output has failed.
  void throwIfWriteFailed() {
    out.throwIfWriteFailed();
  }

  @Override
  public boolean isEnded() {
    return isEnded;
  }

  /// Runs one command from `tokens` that the OS shell has already split, bypassing Gogo's parser.
  int runCommand(List<String> tokens, boolean isSingleCommand) {
    this.isSingleCommand = isSingleCommand;
    String commandName = tokens.getFirst();
    if (!commandName.equals(Console.VERSION_COMMAND) && !commandName.matches("[a-zA-Z][\\w:-]*")) {
      return reportError(registry.createUnknownCommandException(tokens), "");
    }
    gogoSession.put("args", tokens.subList(1, tokens.size()));
    return executeStatement(commandName + " $args", "");
  }

  /// Runs a script up to its first failure, with its arguments as `$1`, `$2` and so on.
  int runScript(Path scriptFile, List<String> arguments) {
    gogoSession.put("args", arguments);
    try (BufferedReader reader = Files.newBufferedReader(scriptFile)) {
      return runLines(reader, Optional.of(scriptFile));
    } catch (java.nio.charset.CharacterCodingException e) {
      return reportError(new BadInputException(scriptFile + ": save it as UTF-8", e), "");
    } catch (IOException e) {
      return reportError(BadInputException.of(scriptFile, e), "");
    }
  }

  /// Runs each statement of `line` separately, because Gogo would print only the last result. The
  /// variable `status` then holds the exit status.
  @Override
  public int run(String line, String errorPrefix) {
    int exitStatus = runStatements(line, errorPrefix);
    gogoSession.put("status", exitStatus);
    return exitStatus;
  }

  private int runStatements(String line, String errorPrefix) {
    List<String> statements = new ArrayList<>();
    int statementStart = 0;
    try {
      for (var token : new Parser(line).program().tokens()) {
        if (token instanceof Parser.Operator && token.toString().equals(";")) {
          statements.add(line.substring(statementStart, token.start()));
          statementStart = token.start() + 1;
        }
      }
      statements.add(line.substring(statementStart));
      statements.replaceAll(KeyValueArgumentQuoter::quoteArguments);
    } catch (SyntaxError e) {
      return reportError(e, errorPrefix);
    }
    int exitStatus = 0;
    for (int i = 0; i < statements.size() && exitStatus == 0 && !isEnded; i++) {
      exitStatus = executeStatement(statements.get(i), errorPrefix);
    }
    return exitStatus;
  }

  /// Registers the calling thread as running a command, until [#unregisterCommandThread].
  void registerCommandThread() {
    latchesByThread.put(Thread.currentThread(), new CountDownLatch(1));
  }

  void unregisterCommandThread() {
    Optional.ofNullable(latchesByThread.remove(Thread.currentThread()))
        .ifPresent(CountDownLatch::countDown);
    // Gogo still has to flush its channels, and an interrupt would close them.
    isInterrupted |= Thread.interrupted();
  }

  /// Handles Ctrl-C. LotusPick commands stop gracefully, whereas Gogo would abandon their threads.
  @Override
  public void interrupt() {
    isInterrupted = true;
    Job job = gogoSession.foregroundJob();
    if (!latchesByThread.isEmpty()) {
      latchesByThread.keySet().forEach(Thread::interrupt);
    } else if (job != null) {
      job.interrupt();
    }
  }

  @Override
  public void close() {
    gogoSession.close();
  }

  private @Nullable Object endSession() {
    isEnded = true;
    return null;
  }

  private int executeStatement(String statement, String errorPrefix) {
    isInterrupted = false;
    try {
      Object result = gogoSession.execute(statement);
      gogoSession.put(Shell.VAR_RESULT, result);
      String text = result == null ? "" : gogoSession.format(result, Converter.INSPECT).toString();
      if (!text.isBlank()) {
        out.println(text.stripTrailing());
      }
      out.throwIfWriteFailed();
      return isInterrupted ? ErrorReport.INTERRUPTED.exitStatus() : 0;
    } catch (Exception e) {
      if (e instanceof InterruptedException && gogoSession.foregroundJob() != null) {
        shutDownCommands();
      }
      return reportError(e, errorPrefix);
    }
  }

  /// The session thread was interrupted, so the process is exiting; waits for jobs to save state.
  private void shutDownCommands() {
    isEnded = true;
    List<CountDownLatch> latches = List.copyOf(latchesByThread.values());
    interrupt();
    try {
      for (CountDownLatch latch : latches) {
        if (!latch.await(SHUTDOWN_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
          err.println("the command did not stop within the shutdown timeout");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private int reportError(Exception exception, String errorPrefix) {
    gogoSession.put(Shell.VAR_EXCEPTION, exception);

    ErrorReport errorReport = ErrorReport.of(exception, registry);
    errorReport =
        isInterrupted && errorReport.exitStatus() == ErrorReport.EXIT_INTERNAL_ERROR
            ? ErrorReport.INTERRUPTED
            : errorReport;
    // The message alone explains an expected failure.
    boolean isInternalError = errorReport.exitStatus() == ErrorReport.EXIT_INTERNAL_ERROR;
    LOGGER
        .atLevel(isInternalError ? Level.ERROR : Level.DEBUG)
        .setCause(exception)
        .log("the command failed");
    if (!errorReport.message().isEmpty()) {
      err.println(errorPrefix + errorReport.message());
    }
    return errorReport.exitStatus();
  }
}
