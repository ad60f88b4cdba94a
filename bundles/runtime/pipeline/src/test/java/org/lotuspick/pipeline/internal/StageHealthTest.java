package org.lotuspick.pipeline.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.Progress;

final class StageHealthTest {
  @Test
  void logsEachDistinctErrorOnce() {
    List<String> messages = new ArrayList<>();
    Progress progress =
        new Progress() {
          @Override
          public void note(String message) {
            messages.add(message);
          }

          @Override
          public void advance(String task, long completedCount, long totalCount, String detail) {}
        };
    StageHealth health = new StageHealth("camera", progress, Duration.ZERO);
    List.of("late by 5 ms", "late by 70 ms", "unplugged", "unplugged")
        .forEach(health::reportFailure);
    health.reportSuccess();
    health.reportSuccess();
    assertThat(messages)
        .containsExactly(
            "camera: late by 5 ms; waiting", "camera: unplugged; waiting", "camera: working");
  }
}
