package org.lotuspick.shell.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

final class ProgressDisplayTest {
  private final StringBuilder output = new StringBuilder();
  private long clockSeconds;

  private ProgressDisplay createDisplay(int terminalWidth) {
    return new ProgressDisplay(
        output::append, terminalWidth, () -> TimeUnit.SECONDS.toNanos(clockSeconds));
  }

  @Test
  void logsPeriodicLinesWithoutTerminal() {
    ProgressDisplay display = createDisplay(0);
    for (clockSeconds = 0; clockSeconds <= 70; clockSeconds++) {
      display.advance("train", clockSeconds, 70, "loss 1");
    }
    assertThat(output.toString().lines())
        .containsExactly(
            "train 30/70 0:00:40 left loss 1",
            "train 60/70 0:00:10 left loss 1",
            "train 70/70 loss 1");
  }

  @Test
  void logsOuterTaskDespiteShortNestedTasks() {
    ProgressDisplay display = createDisplay(0);
    for (clockSeconds = 0; clockSeconds <= 30; clockSeconds++) {
      display.advance("tiles", 1, 2, "");
      display.advance("tiles", 2, 2, "");
      display.advance("eval", clockSeconds, 60, "");
    }
    assertThat(output.toString().lines()).containsExactly("eval 30/60 0:00:30 left");
  }

  @Test
  void logsNothingForShortTask() {
    createDisplay(0).advance("read", 1, 1, "");
    assertThat(output).isEmpty();
  }

  @Test
  void truncatesBarToTerminalWidthAndRedrawsItAfterMessage() {
    ProgressDisplay display = createDisplay(50);
    display.advance("train", 4, 10, "");
    clockSeconds = 2;
    display.advance("train", 5, 10, "a long detail");
    display.note("saved");
    String expectedBar = "train [##########----------] 5/10 0:00:10 left a ";
    assertThat(output).hasToString("\r\u001b[K" + expectedBar + "\r\u001b[Ksaved\n" + expectedBar);
  }
}
