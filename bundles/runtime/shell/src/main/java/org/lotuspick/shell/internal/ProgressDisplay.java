package org.lotuspick.shell.internal;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.lotuspick.api.Progress;

/// Renders progress as a redrawn bar on a terminal, or as periodic plain lines in a log.
final class ProgressDisplay implements Progress, AutoCloseable {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final int BAR_WIDTH = 20;
  private static final Duration REDRAW_INTERVAL = Duration.ofMillis(100);
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(30);

  private static final class Task {
    final long initialCount;
    final long startNanos;
    long lastRenderNanos;
    boolean isRendered;

    Task(long initialCount, long startNanos) {
      this.initialCount = initialCount;
      this.startNanos = startNanos;
      lastRenderNanos = startNanos;
    }
  }

  private final Consumer<String> out;
  private final int terminalWidth;
  private final LongSupplier nanoClock;

  /// Tasks may nest, such as the tiles of an image within the images of a dataset.
  private final Map<String, Task> tasksByName = new HashMap<>();

  private String currentBar = "";

  /// @param terminalWidth in columns, or 0 if the output is not a terminal
  ProgressDisplay(Consumer<String> out, int terminalWidth, LongSupplier nanoClock) {
    this.out = out;
    this.terminalWidth = terminalWidth;
    this.nanoClock = nanoClock;
  }

  @Override
  public synchronized void note(String message) {
    out.accept((currentBar.isEmpty() ? "" : ERASE_LINE) + message + "\n" + currentBar);
  }

  @Override
  public synchronized void advance(
      String taskName, long completedCount, long totalCount, String detail) {
    long nowNanos = nanoClock.getAsLong();
    Task task = tasksByName.get(taskName);
    if (task == null || completedCount < task.initialCount) {
      task = new Task(completedCount, nowNanos);
      tasksByName.put(taskName, task);
    }
    Duration renderInterval = terminalWidth > 0 ? REDRAW_INTERVAL : LOG_INTERVAL;
    if (completedCount >= totalCount) {
      tasksByName.remove(taskName);
      if (task.isRendered) {
        close();
      }
      if (task.isRendered && terminalWidth == 0) {
        out.accept(
            "%s %d/%d %s".formatted(taskName, completedCount, totalCount, detail).strip() + "\n");
      }
    } else if (nowNanos - task.lastRenderNanos >= renderInterval.toNanos()) {
      task.lastRenderNanos = nowNanos;
      task.isRendered = true;
      String remainingTime = formatRemainingTime(task, completedCount, totalCount, nowNanos);
      String statusText = "%d/%d %s%s".formatted(completedCount, totalCount, remainingTime, detail);
      renderProgress(taskName, completedCount, totalCount, statusText.strip());
    }
  }

  /// Erases the bar until the next progress update.
  @Override
  public synchronized void close() {
    if (!currentBar.isEmpty()) {
      currentBar = "";
      out.accept(ERASE_LINE);
    }
  }

  private void renderProgress(
      String taskName, long completedCount, long totalCount, String statusText) {
    if (terminalWidth == 0) {
      out.accept(taskName + " " + statusText + "\n");
      return;
    }
    int filledWidth =
        Math.clamp(BAR_WIDTH * completedCount / Math.max(1, totalCount), 0, BAR_WIDTH);
    String bar = "#".repeat(filledWidth) + "-".repeat(BAR_WIDTH - filledWidth);
    String line = "%s [%s] %s".formatted(taskName, bar, statusText);
    currentBar = line.substring(0, Math.min(line.length(), terminalWidth - 1));
    out.accept(ERASE_LINE + currentBar);
  }

  private static String formatRemainingTime(
      Task task, long completedCount, long totalCount, long nowNanos) {
    if (completedCount == task.initialCount) {
      return "";
    }
    double nanosPerItem =
        (double) (nowNanos - task.startNanos) / (completedCount - task.initialCount);
    long seconds = (long) (nanosPerItem * (totalCount - completedCount) / 1e9);
    return "%d:%02d:%02d left ".formatted(seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
}
