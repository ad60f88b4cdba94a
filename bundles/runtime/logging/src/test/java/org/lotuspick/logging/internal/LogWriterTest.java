package org.lotuspick.logging.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.logging.LogFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

class LogWriterTest {
  private static final Logger LOGGER = LoggerFactory.getLogger(LogWriterTest.class);

  private final ByteArrayOutputStream console = new ByteArrayOutputStream();

  @TempDir Path directory;

  private Logger createLogger(Level consoleLevel, boolean isJournal) {
    return new WriterLogger(
        "org.example.Camera",
        new LogWriter(new PrintStream(console, true, UTF_8), consoleLevel, isJournal));
  }

  @Test
  void filtersConsoleByLevel() {
    Logger logger = createLogger(Level.WARN, false);
    logger.info("opened");
    logger.warn("{} frames dropped", 3);

    assertThat(console.toString(UTF_8)).matches("\\S+Z WARN Camera: 3 frames dropped\\n");
  }

  @Test
  void prefixesEveryJournalLineWithItsPriority() {
    createLogger(Level.INFO, true).error("failed", new IOException("unplugged"));

    assertThat(console.toString(UTF_8))
        .startsWith("<3>Camera: failed\n<3>java.io.IOException: unplugged\n<3>\tat ");
    assertThat(console.toString(UTF_8).lines()).allMatch(line -> line.startsWith("<3>"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void identifiesJournalStreamByDeviceAndInode() throws IOException {
    String fileId =
        Files.getAttribute(directory, "unix:dev") + ":" + Files.getAttribute(directory, "unix:ino");

    assertThat(LogWriter.hasFileId(directory, fileId)).isTrue();
    assertThat(LogWriter.hasFileId(Files.createFile(directory.resolve("other")), fileId)).isFalse();
  }

  @Test
  void separatesConcurrentJobsThatShareOneThread() throws Exception {
    CyclicBarrier barrier = new CyclicBarrier(2);
    try (var jobExecutor = Executors.newCachedThreadPool();
        var sharedExecutor = Executors.newSingleThreadExecutor()) {
      List<Future<Integer>> jobs =
          Stream.of("a", "b")
              .map(name ->
                  jobExecutor.submit(() ->
                      LogFile.callWithFile(
                          directory.resolve(name),
                          () -> {
                            barrier.await();
                            LOGGER.info("job {}", name);
                            LOGGER.debug("below the level of a log file");
                            sharedExecutor
                                .submit(
                                    LogFile.bindCurrentFile(() -> LOGGER.warn("writer {}", name)))
                                .get();
                            sharedExecutor.submit(() -> LOGGER.warn("of no job")).get();
                            return barrier.await();
                          })))
              .toList();
      for (Future<Integer> job : jobs) {
        job.get();
      }
    }

    for (String name : List.of("a", "b")) {
      assertThat(Files.readAllLines(directory.resolve(name)))
          .map(line -> line.split(" ", 2)[1])
          .containsExactly("INFO LogWriterTest: job " + name, "WARN LogWriterTest: writer " + name);
    }
  }

  @Test
  void logsFailureOfNestedJobOnce() {
    Path file = directory.resolve("log.txt");

    assertThatThrownBy(() ->
            LogFile.callWithFile(
                file, () -> LogFile.callWithFile(file, () -> Integer.parseInt("x"))))
        .isInstanceOf(NumberFormatException.class);
    assertThat(file).content().containsOnlyOnce("ERROR").contains("NumberFormatException", "\tat ");
  }

  @Test
  void keepsTheJobsFailureIfTheFileIsNotWritable() {
    assertThatThrownBy(() -> LogFile.callWithFile(directory, () -> Integer.parseInt("x")))
        .isInstanceOf(NumberFormatException.class);
  }
}
