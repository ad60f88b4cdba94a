package org.lotuspick.study;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;
import org.lotuspick.support.Concurrency;

/// Runs trials concurrently, each in a subprocess with an equal fraction of the CPU threads.
///
/// @param gpus the usable GPUs, across which the trials are distributed
public record SubprocessExecutor(int parallelism, List<Gpu> gpus, Progress progress)
    implements TrialExecutor {
  private static final String MAIN_CLASS = "org.lotuspick.launch.Main";

  @Override
  public void run(
      StudyDirectory studyDirectory, Study study, List<Trial> trials, Consumer<Trial> onTrialEnded)
      throws InterruptedException {
    int threadCount = Math.max(1, Concurrency.getThreadCount() / parallelism);
    Iterator<Trial> pendingTrials = trials.iterator();
    Map<Process, Trial> trialsByProcess = new HashMap<>();
    Map<Process, Device> devicesByProcess = new HashMap<>();
    BlockingQueue<Process> exitedProcesses = new LinkedBlockingQueue<>();
    try {
      while (pendingTrials.hasNext() || !trialsByProcess.isEmpty()) {
        if (pendingTrials.hasNext() && trialsByProcess.size() < parallelism) {
          Trial trial = pendingTrials.next();
          devicesByProcess.keySet().retainAll(trialsByProcess.keySet());
          Device device = selectDevice(study.device(), devicesByProcess.values());
          Process process = startProcess(studyDirectory, trial, threadCount, device);
          devicesByProcess.put(process, device);
          trialsByProcess.put(process, trial);
          var _ = process.onExit().thenAccept(exitedProcesses::add);
        } else {
          onTrialEnded.accept(requireNonNull(trialsByProcess.remove(exitedProcesses.take())));
        }
      }
    } finally {
      // Each subprocess saves a checkpoint on the termination signal.
      trialsByProcess.keySet().forEach(Process::destroy);
      trialsByProcess.keySet().forEach(process -> process.onExit().join());
    }
  }

  /// Returns the GPU with the fewest running trials, unless `requestedDevice` is a specific device.
  Device selectDevice(Device requestedDevice, Collection<Device> busyDevices) {
    if (requestedDevice.equals(Device.CPU) || requestedDevice.findGpuIndex().isPresent()) {
      return requestedDevice;
    }
    return gpus.stream()
        .map(Gpu::toDevice)
        .min(Comparator.comparingInt(device -> Collections.frequency(busyDevices, device)))
        .orElse(requestedDevice);
  }

  private Process startProcess(
      StudyDirectory studyDirectory, Trial trial, int threadCount, Device device) {
    Path logFile = studyDirectory.prepareLogFile(trial);
    progress.note(trial.getDisplayName() + ": see " + logFile);
    // Start the JVM directly with this process's arguments: on Windows, the arguments of a
    // launcher script would be parsed by the shell.
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    Collections.addAll(command, "-Dlotus.columns=0", "-cp", System.getProperty("java.class.path"));
    String studyPath = studyDirectory.path().toAbsolutePath().toString();
    Collections.addAll(command, MAIN_CLASS, "study", "--resume", studyPath);
    Collections.addAll(command, "--run", trial.getId(), "--device", device.name());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()));
    builder.environment().put("LOTUS_THREADS", String.valueOf(threadCount));
    try {
      return builder.start();
    } catch (IOException e) {
      throw BadInputException.of(logFile, e);
    }
  }
}
