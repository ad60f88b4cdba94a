package org.lotuspick.logging.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.lotuspick.logging.LogFile;
import org.slf4j.event.Level;

/// Writes log events to the console and to the current [LogFile], each event in one write.
///
/// @param consoleLevel the lowest level on `console`; null for none. A log file gets `INFO` and
///   above, or this level if it is lower.
/// @param isJournal whether `console` is journald's stream, which adds timestamps and reads a
///   syslog priority from the start of each line
record LogWriter(PrintStream console, @Nullable Level consoleLevel, boolean isJournal) {
  /// @param levelName an SLF4J level, or `off`
  static LogWriter createForStandardError(String levelName) {
    String streamId = System.getenv("JOURNAL_STREAM");
    // Not System.err, which the shell redirects for each command.
    return new LogWriter(
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        levelName.equals("off") ? null : Level.valueOf(levelName.toUpperCase(Locale.ROOT)),
        streamId != null && hasFileId(Path.of("/proc/self/fd/2"), streamId));
  }

  /// Whether `file` is `DEVICE:INODE`. `JOURNAL_STREAM` alone is not sufficient, since a process
  /// inherits it even if its standard error is redirected.
  static boolean hasFileId(Path file, String fileId) {
    try {
      Map<String, Object> attributes = Files.readAttributes(file, "unix:dev,ino");
      return fileId.equals(attributes.get("dev") + ":" + attributes.get("ino"));
    } catch (IOException | UnsupportedOperationException _) {
      return false;
    }
  }

  boolean isEnabled(Level level) {
    return isConsoleEnabled(level)
        || (level.toInt() >= Level.INFO.toInt() && LogFile.findCurrentFile().isPresent());
  }

  /// Requires that `level` [is enabled][#isEnabled].
  void writeEvent(Level level, String loggerName, String message, @Nullable Throwable throwable) {
    StringWriter stackTrace = new StringWriter();
    if (throwable != null) {
      throwable.printStackTrace(new PrintWriter(stackTrace));
    }
    String text =
        "%s: %s\n%s"
            .formatted(loggerName.substring(loggerName.lastIndexOf('.') + 1), message, stackTrace);
    String entry = "%s %s %s".formatted(Instant.now().truncatedTo(ChronoUnit.MILLIS), level, text);
    if (isConsoleEnabled(level)) {
      console.print(isJournal ? addSyslogPriority(level, text) : entry);
    }
    LogFile.findCurrentFile().ifPresent(file -> appendToFile(file, entry));
  }

  private boolean isConsoleEnabled(Level level) {
    return consoleLevel != null && level.toInt() >= consoleLevel.toInt();
  }

  private static String addSyslogPriority(Level level, String text) {
    String prefix =
        switch (level) {
          case ERROR -> "<3>";
          case WARN -> "<4>";
          case INFO -> "<6>";
          case DEBUG, TRACE -> "<7>";
        };
    return text.lines().map(line -> prefix + line + "\n").collect(Collectors.joining());
  }

  /// Not a channel, which fails on an interrupted thread.
  private static void appendToFile(Path file, String entry) {
    try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
      out.write(entry.getBytes(UTF_8));
    } catch (IOException _) {
      // A full disk must not replace the error that is being logged. The job's own writes report
      // it.
    }
  }
}
