package org.lotuspick.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DiskCacheTest {
  private static final int THREAD_COUNT = 8;

  @Test
  void keepsFileOpenWhenThreadsAreInterrupted() throws Exception {
    try (DiskCache diskCache = new DiskCache();
        var executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
      var tasks =
          IntStream.range(0, 200)
              .<Callable<Boolean>>mapToObj(index ->
                  () -> {
                    if (index % 3 == 0) {
                      Thread.currentThread().interrupt();
                    }
                    diskCache.put(index, createBytes(index));
                    assertThat(diskCache.get(index).orElseThrow()).isEqualTo(createBytes(index));
                    return Thread.interrupted();
                  })
              .toList();
      var results = executor.invokeAll(tasks);
      for (int index = 0; index < results.size(); index++) {
        assertThat(results.get(index).get()).as("the interrupt status").isEqualTo(index % 3 == 0);
        assertThat(diskCache.get(index).orElseThrow()).isEqualTo(createBytes(index));
      }
    }
  }

  private static byte[] createBytes(int index) {
    byte[] bytes = new byte[1000 + index];
    Arrays.fill(bytes, (byte) index);
    return bytes;
  }
}
