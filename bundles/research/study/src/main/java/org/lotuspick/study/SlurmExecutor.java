package org.lotuspick.study;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.IoFailureException;
import org.lotuspick.api.Progress;
import org.lotuspick.runs.FileNameSanitizer;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;

/// Runs trials as the tasks of a Slurm job array. The nodes must mount the distribution, dataset
/// and study directory at the same paths. The job outlives this process and is looked up by name.
///
/// @param launcher the path of `bin/lotus` in the distribution
/// @param sbatchOptions forwarded to `sbatch`, each as one argument
public record SlurmExecutor(Path launcher, List<String> sbatchOptions, Progress progress)
    implements TrialExecutor {
  private static final String SCRIPT_NAME = "slurm-task.sh";

  /// Matches in newline-separated arguments; the option value may be the next argument.
  private static final Pattern CLUSTERS_OPTION =
      Pattern.compile("(?m)^(?:--clusters?[=\\s]|-M\\s?)(.+)");

  private static final Duration INITIAL_POLL_INTERVAL = Duration.ofSeconds(1);

  /// The Slurm documentation asks programs to minimize calls to `squeue`.
  private static final Duration MAX_POLL_INTERVAL = Duration.ofSeconds(30);

  @Override
  public int parallelism() {
    return 0;
  }

  @Override
  public void run(
      StudyDirectory studyDirectory, Study study, List<Trial> trials, Consumer<Trial> onTrialEnded)
      throws InterruptedException {
    Path studyPath = studyDirectory.path().toAbsolutePath().normalize();
    String jobName = "lotus-" + FileNameSanitizer.sanitizeName(studyPath.toString());
    List<Trial> pendingTrials = new ArrayList<>(trials);
    Runnable collectEndedTrials =
        () -> {
          for (Trial trial : List.copyOf(pendingTrials)) {
            if (studyDirectory.isFinished(study, trial)
                || studyDirectory.readFailure(trial).isPresent()) {
              pendingTrials.remove(trial);
              onTrialEnded.accept(trial);
            }
          }
        };
    try {
      if (isQueued(jobName)) {
        progress.note("waiting for the previously submitted job");
        waitForJob(jobName, collectEndedTrials);
      }
      if (!pendingTrials.isEmpty()) {
        String jobId = submitJob(studyDirectory, studyPath, jobName, pendingTrials);
        progress.note("submitted %s runs as Slurm job %s".formatted(pendingTrials.size(), jobId));
        waitForJob(jobName, collectEndedTrials);
      }
    } catch (InterruptedException e) {
      progress.note(
          "the Slurm job continues; collect its results with 'study --resume %s --on slurm', or cancel it with 'scancel --name %s'"
              .formatted(studyDirectory.path(), jobName));
      throw e;
    }
    pendingTrials.forEach(onTrialEnded);
  }

  /// The script is identical for all studies; study-specific values are passed as arguments.
  private String submitJob(
      StudyDirectory studyDirectory, Path studyPath, String jobName, List<Trial> trials)
      throws InterruptedException {
    Path script = studyPath.resolve("slurm").resolve(SCRIPT_NAME);
    AtomicFile.write(
        script,
        out -> {
          try (InputStream in =
              requireNonNull(SlurmExecutor.class.getResourceAsStream(SCRIPT_NAME))) {
            in.transferTo(out);
          }
        });
    List<String> command = new ArrayList<>(List.of("sbatch", "--array=0-" + (trials.size() - 1)));
    command.addAll(sbatchOptions);
    // Slurm parses % in this path as a filename pattern specifier.
    String outputPattern = studyPath.resolve("slurm").toString().replace("%", "%%") + "/%A_%a.txt";
    Collections.addAll(command, "--parsable", "--job-name=" + jobName, "--output=" + outputPattern);
    Stream.of(script, launcher, studyPath).map(Path::toString).forEach(command::add);
    trials.forEach(studyDirectory::prepareLogFile);
    trials.stream().map(Trial::getId).forEach(command::add);
    return runCommand(new ProcessBuilder(command)).split(";", 2)[0];
  }

  private void waitForJob(String jobName, Runnable collectEndedTrials) throws InterruptedException {
    Duration pollInterval = INITIAL_POLL_INTERVAL;
    for (boolean queued = true; queued; ) {
      Thread.sleep(pollInterval);
      pollInterval = Collections.min(List.of(pollInterval.plusSeconds(1), MAX_POLL_INTERVAL));
      queued = isQueued(jobName);
      collectEndedTrials.run();
    }
  }

  private boolean isQueued(String jobName) throws InterruptedException {
    // The output may start with a cluster name, even if no job is listed.
    return runCommand(buildSqueueCommand(jobName, System.getenv()))
        .lines()
        .anyMatch(line -> line.strip().matches("\\d+"));
  }

  /// Queries all partitions and the job's clusters: an unlisted job is treated as ended.
  ///
  /// @param environment the environment variables of `sbatch`
  ProcessBuilder buildSqueueCommand(String jobName, Map<String, String> environment) {
    ProcessBuilder processBuilder =
        new ProcessBuilder(
            "squeue", "--me", "--all", "--noheader", "--format=%A", "--name=" + jobName);
    findClusters(environment)
        .ifPresent(clusters -> processBuilder.command().add("--clusters=" + clusters));
    // User defaults such as SQUEUE_PARTITION would filter the output.
    processBuilder.environment().keySet().removeIf(variable -> variable.startsWith("SQUEUE_"));
    return processBuilder;
  }

  /// Returns the target clusters of `sbatch`; the last `--clusters` overrides `SBATCH_CLUSTERS`.
  private Optional<String> findClusters(Map<String, String> environment) {
    return CLUSTERS_OPTION
        .matcher(String.join("\n", sbatchOptions))
        .results()
        .map(option -> option.group(1))
        .reduce((_, nextValue) -> nextValue)
        .or(() -> Optional.ofNullable(environment.get("SBATCH_CLUSTERS")))
        .filter(clusters -> !clusters.isBlank());
  }

  private static String runCommand(ProcessBuilder command) throws InterruptedException {
    String program = command.command().getFirst();
    try {
      Process process = command.start();
      process.getOutputStream().close();
      CompletableFuture<String> stderr =
          CompletableFuture.supplyAsync(
              () -> process.errorReader().lines().collect(Collectors.joining(" ")),
              Thread::startVirtualThread);
      String stdout = process.inputReader().readAllAsString();
      if (process.waitFor() != 0) {
        throw new IoFailureException(program + " failed: " + stderr.join());
      }
      return stdout.strip();
    } catch (IOException e) {
      throw new BadInputException("--on slurm needs Slurm's %s on the PATH".formatted(program), e);
    }
  }
}
