package org.lotuspick.logging.internal;

import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/// Adapts SLF4J's logger interface to a [LogWriter].
final class WriterLogger extends LegacyAbstractLogger {
  private static final long serialVersionUID = 1;

  private final transient LogWriter writer;

  WriterLogger(String name, LogWriter writer) {
    this.name = name;
    this.writer = writer;
  }

  @Override
  public boolean isTraceEnabled() {
    return writer.isEnabled(Level.TRACE);
  }

  @Override
  public boolean isDebugEnabled() {
    return writer.isEnabled(Level.DEBUG);
  }

  @Override
  public boolean isInfoEnabled() {
    return writer.isEnabled(Level.INFO);
  }

  @Override
  public boolean isWarnEnabled() {
    return writer.isEnabled(Level.WARN);
  }

  @Override
  public boolean isErrorEnabled() {
    return writer.isEnabled(Level.ERROR);
  }

  @Override
  protected @Nullable String getFullyQualifiedCallerName() {
    return null;
  }

  @Override
  protected void handleNormalizedLoggingCall(
      Level level,
      @Nullable Marker marker,
      String pattern,
      Object @Nullable [] arguments,
      @Nullable Throwable throwable) {
    writer.writeEvent(
        level, name, MessageFormatter.basicArrayFormat(pattern, arguments), throwable);
  }
}
