package org.lotuspick.commands.research.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.engine.Device;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.report.ReportWriter;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.study.InProcessExecutor;
import org.lotuspick.study.SlurmExecutor;
import org.lotuspick.study.StudyConfigReader;
import org.lotuspick.study.StudyRunner;
import org.lotuspick.study.SubprocessExecutor;
import org.lotuspick.study.TrialExecutor;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "study",
    summary = "Train and compare variants of a recipe, over several seeds",
    example = "study lpss-yolov5 --scale n --epochs 20 --data images --out runs/lpss")
public final class StudyCommand implements Command {
  private enum ExecutorType {
    LOCAL,
    SLURM
  }

  private final RecipeLoader recipeLoader;
  private final StudyRunner studyRunner;

  @Parameters(paramLabel = "STUDY", arity = "0..1", description = "A study's name, or a YAML file.")
  private @Nullable String studyName;

  @Option(names = "--data", paramLabel = "PATH", description = "The dataset.")
  private @Nullable Path datasetPath;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The output directory; an existing study in it is resumed.")
  private @Nullable Path outputDirectory;

  @Option(
      names = "--weights",
      paramLabel = "FILE",
      description = "Initial weights for the variants that specify none, or 'none'.")
  private @Nullable Path weightsFile;

  @Option(
      names = "--seeds",
      paramLabel = "N",
      split = ",",
      description = "The seeds, such as 0,1,2.")
  private List<Integer> seeds = new ArrayList<>();

  @Option(
      names = "--test-sets",
      paramLabel = "NAME",
      split = ",",
      description = "The splits to evaluate on. Default: all but train.")
  private List<String> testSets = new ArrayList<>();

  @Option(
      names = "--rival",
      paramLabel = "NAME=FILE",
      description = "Add a row from a COCO results file, or from a .onnx, .pt or .lotus file.")
  private Map<String, Path> externalBaselines = new LinkedHashMap<>();

  @Mixin private DataConfigOptions dataOptions = new DataConfigOptions();

  @Mixin private TrainingOptions trainingOptions = new TrainingOptions();

  @Option(names = "--estimate", description = "Check the study and estimate its time, and stop.")
  private boolean estimateOnly;

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description = "The number of concurrent runs, each in a subprocess.")
  private int jobCount = 1;

  @Option(names = "--on", paramLabel = "EXECUTOR", description = "local or slurm.")
  private ExecutorType executorType = ExecutorType.LOCAL;

  @Option(
      names = "--sbatch",
      paramLabel = "OPTION",
      description = "Forward an option to sbatch, as in --sbatch=--gpus=1.")
  private List<String> sbatchOptions = new ArrayList<>();

  @Option(
      names = "--resume",
      paramLabel = "DIR",
      description = "Resume a study with its stored configuration.")
  private @Nullable Path resumeDirectory;

  /// Passes the trial ID to a subprocess of `--jobs` or a task of `--on slurm`.
  @Option(names = "--run", hidden = true)
  private @Nullable String trialId;

  @Activate
  public StudyCommand(@Reference RecipeLoader recipeLoader, @Reference StudyRunner studyRunner) {
    this.recipeLoader = recipeLoader;
    this.studyRunner = studyRunner;
  }

  @Override
  public @Nullable Object run(Invocation invocation) throws InterruptedException {
    TrialExecutor executor = createExecutor(invocation);
    Study study =
        resumeDirectory == null ? readStudyConfig(invocation) : readStoredStudy(resumeDirectory);
    StudyDirectory studyDirectory =
        new StudyDirectory(
            requireNonNull(resumeDirectory == null ? outputDirectory : resumeDirectory));
    if (estimateOnly) {
      return studyRunner.estimateStudy(study, studyDirectory, executor, invocation.progress());
    }
    if (trialId != null) {
      runSingleTrial(
          studyDirectory,
          trainingOptions.device.equals(Device.AUTO)
              ? study
              : study.withDevice(trainingOptions.device),
          trialId,
          invocation.progress());
      return null;
    }
    studyRunner.run(
        study,
        studyDirectory,
        executor,
        invocation.progress(),
        ReportWriter.createThrottledRefresher(invocation.progress()));
    ReportSummary summary =
        new ReportSummary(ReportWriter.write(studyDirectory.path(), studyDirectory.path()));
    long failedCount =
        study.listTrials().stream()
            .filter(trial -> studyDirectory.readFailure(trial).isPresent())
            .count();
    if (failedCount > 0) {
      invocation.emit(summary);
      throw new BadInputException(
          "%s of %s runs failed; the same command retries them"
              .formatted(failedCount, study.listTrials().size()));
    }
    return summary;
  }

  private TrialExecutor createExecutor(Invocation invocation) {
    if (jobCount < 1
        || (executorType == ExecutorType.SLURM ? jobCount > 1 : !sbatchOptions.isEmpty())) {
      throw new BadInputException(
          "--jobs must be at least 1 and requires --on local; --sbatch requires --on slurm");
    }
    Path launcher = invocation.home().resolve("bin/lotus").toAbsolutePath();
    Progress progress = invocation.progress();
    return switch (executorType) {
      case SLURM -> new SlurmExecutor(launcher, sbatchOptions, progress);
      case LOCAL ->
          jobCount > 1
              ? new SubprocessExecutor(jobCount, studyRunner.listGpus(), progress)
              : new InProcessExecutor(
                  studyRunner, progress, ReportWriter.createRefresher(progress));
    };
  }

  private Study readStudyConfig(Invocation invocation) {
    if (studyName == null || datasetPath == null || outputDirectory == null || trialId != null) {
      throw new BadInputException("study needs a STUDY, --data and --out, or else --resume");
    }
    String initialWeights =
        weightsFile == null
            ? null
            : weightsFile.toAbsolutePath().equals(invocation.folder().resolve(RunRecord.NO_WEIGHTS))
                ? RunRecord.NO_WEIGHTS
                : weightsFile.toAbsolutePath().normalize().toString();
    // Ignore a directory with the name of a bundled study, which probably contains its results.
    String path = invocation.nameOrPath(studyName);
    return StudyConfigReader.read(
        Files.isRegularFile(Path.of(path)) ? path : studyName,
        invocation.home().resolve("models/studies"),
        recipeLoader,
        new StudyConfigReader.Overrides(
            datasetPath,
            recipe -> trainingOptions.applyTo(recipe, dataOptions),
            initialWeights,
            seeds,
            testSets,
            externalBaselines,
            trainingOptions.precision,
            trainingOptions.device));
  }

  private Study readStoredStudy(Path studyDirectory) {
    if (Stream.of(studyName, datasetPath, outputDirectory, weightsFile).anyMatch(Objects::nonNull)
        || !(seeds.isEmpty() && testSets.isEmpty() && externalBaselines.isEmpty())
        || trainingOptions.hasRunOverrides()
        || dataOptions.hasOverrides()
        || (trialId == null && !trainingOptions.device.equals(Device.AUTO))) {
      throw new BadInputException(
          "--resume uses the study's stored configuration; to change it, repeat the first command with the change");
    }
    return new StudyDirectory(studyDirectory).readStudy();
  }

  private void runSingleTrial(
      StudyDirectory studyDirectory, Study study, String id, Progress progress)
      throws InterruptedException {
    Trial trial =
        study.listTrials().stream()
            .filter(candidate -> candidate.getId().equals(id))
            .findFirst()
            .orElseThrow(() ->
                BadInputException.unknown(
                    "run", id, study.listTrials().stream().map(Trial::getId).toList()));
    // If the parent process exits, interrupt this trial so that it saves a checkpoint.
    Thread thread = Thread.currentThread();
    var _ =
        ProcessHandle.current().parent().map(parent -> parent.onExit().thenRun(thread::interrupt));
    studyRunner.runTrial(
        studyDirectory, study, trial, progress, ReportWriter.createRefresher(progress));
    studyDirectory
        .readFailure(trial)
        .ifPresent(cause -> {
          throw new BadInputException(cause);
        });
  }
}
