package org.lotuspick.launch;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/// The entry point of `bin/lotus`, which passes the distribution directory as `lotus.home`.
public final class Main {
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(80);

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    try {
      SystemPropertiesInitializer.setSystemProperties(List.of(arguments));
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
    // JLine finds no terminal provider through the launcher's class loader.
    Thread mainThread = Thread.currentThread();
    mainThread.setContextClassLoader(null);

    // A signal interrupts the running command, which may then save its state.
    CompletableFuture<Boolean> completion = new CompletableFuture<>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              if (!completion.isDone()) {
                mainThread.interrupt();
                completion
                    .completeOnTimeout(false, SHUTDOWN_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
              }
            }));

    int exitStatus;
    try (FelixLauncher launcher = new FelixLauncher(Path.of(System.getProperty("lotus.home")))) {
      launcher.startFramework();
      exitStatus = launcher.run(List.of(arguments));
    } finally {
      completion.complete(true);
    }
    System.exit(exitStatus);
  }
}
