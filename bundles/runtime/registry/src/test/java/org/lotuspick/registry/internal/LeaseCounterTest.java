package org.lotuspick.registry.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;

final class LeaseCounterTest {
  private final LeaseCounter leaseCounter = new LeaseCounter();

  @Test
  void waitsForOpenLeaseAndRejectsNewOnesAfterRevoke() throws InterruptedException {
    assertThat(leaseCounter.tryAcquire()).isTrue();
    Thread revokeThread =
        Thread.ofPlatform().start(() -> leaseCounter.revokeAndAwait(Duration.ofHours(1)));
    await().until(() -> revokeThread.getState() == Thread.State.TIMED_WAITING);
    assertThat(leaseCounter.isRevoked()).isTrue();
    assertThat(leaseCounter.tryAcquire()).isFalse();
    leaseCounter.release();
    assertThat(revokeThread.join(Duration.ofMinutes(1))).isTrue();
  }

  @Test
  void timesOutIfLeaseIsNeverClosed() {
    assertThat(leaseCounter.tryAcquire()).isTrue();
    leaseCounter.revokeAndAwait(Duration.ofMillis(1));
    assertThat(leaseCounter.isRevoked()).isTrue();
  }
}
