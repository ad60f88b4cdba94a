package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.pytorchimport.PyTorchImporter;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.report.ReportWriter;
import org.lotuspick.runs.EpochMetrics;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.Usage;
import org.lotuspick.training.JobManager;
import org.lotuspick.training.TrainingJob;
import org.lotuspick.training.TrainingJobFactory;
import org.lotuspick.training.TrainingRequest;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "train",
    summary = "Train a recipe on labeled images",
    example = "train lpss-yolov5 --set scale=n --data images --weights yolov5n.pt --out runs/first")
public final class TrainCommand implements Command {
  private final RecipeLoader recipeLoader;
  private final PyTorchImporter importer;
  private final TrainingJobFactory jobFactory;
  private final JobManager jobManager;

  @Parameters(
      paramLabel = "RECIPE",
      arity = "0..1",
      description = "A recipe's name, or a YAML file.")
  private @Nullable String recipeName;

  @Option(names = "--data", paramLabel = "PATH", description = "The dataset.")
  private @Nullable Path datasetPath;

  @Option(names = "--out", paramLabel = "DIR", description = "The output directory of the run.")
  private @Nullable Path outputDirectory;

  @Option(
      names = "--weights",
      paramLabel = "FILE",
      description = "A model, a YOLO checkpoint or a backbone's torchvision file to start from.")
  private @Nullable Path weightsFile;

  @Mixin private TrainingOptions trainingOptions = new TrainingOptions();

  @Option(
      names = "--resume",
      paramLabel = "DIR",
      description = "Resume a run with its stored configuration.")
  private @Nullable Path resumeDirectory;

  @Option(
      names = "--background",
      description = "In the shell: return immediately; see jobs, swap and stop.")
  private boolean runsInBackground;

  @Mixin private DataConfigOptions dataOptions = new DataConfigOptions();

  @Activate
  public TrainCommand(
      @Reference RecipeLoader recipeLoader,
      @Reference PyTorchImporter importer,
      @Reference TrainingJobFactory jobFactory,
      @Reference JobManager jobManager) {
    this.jobManager = jobManager;
    this.recipeLoader = recipeLoader;
    this.importer = importer;
    this.jobFactory = jobFactory;
  }

  @Option(names = "--seed", paramLabel = "N", description = "Sets train.seed.")
  void setSeed(int value) {
    trainingOptions.addSetting("train.seed=" + value);
  }

  @Override
  public Object run(Invocation invocation) throws InterruptedException {
    if (runsInBackground && invocation.alone()) {
      throw new BadInputException(
          "--background needs a shell that stays open: run 'lotus', and train there");
    }
    Progress progress = runsInBackground ? Progress.SILENT : invocation.progress();
    var job = createJob(invocation).withEpochListener(ReportWriter.createRefresher(progress));
    if (runsInBackground) {
      return jobManager.startJob(job);
    }
    var result = job.run(progress);
    return new TrainResult(result.modelPath(), result.epochs());
  }

  private TrainingJob createJob(Invocation invocation) {
    if (resumeDirectory != null) {
      if (recipeName != null
          || outputDirectory != null
          || weightsFile != null
          || trainingOptions.hasRunOverrides()
          || dataOptions.hasOverrides()) {
        throw new BadInputException(
            "--resume uses the run's stored configuration; it takes only --device, and --data for a dataset that has moved");
      }
      return jobFactory.restoreJob(
          resumeDirectory, datasetPath, trainingOptions.device, invocation.progress());
    }
    if (recipeName == null || datasetPath == null || outputDirectory == null) {
      throw new BadInputException("train needs a RECIPE, --data and --out, or else --resume");
    }
    ReportWriter.requireAvailableForRun(outputDirectory);
    Recipe recipe =
        trainingOptions.applyTo(
            recipeLoader.loadRecipe(invocation.nameOrPath(recipeName)), dataOptions);
    var weights = weightsFile == null ? null : importer.loadPretrainedWeights(weightsFile, recipe);
    var request =
        new TrainingRequest(
            recipe, datasetPath, weights, trainingOptions.precision, trainingOptions.device);
    return jobFactory.createJob(request, outputDirectory, invocation.progress());
  }

  /// The text form shows only the best epoch, since each epoch was logged when it ended.
  public record TrainResult(String model, List<EpochMetrics> epochs) implements Printable {
    @Override
    public String text() {
      EpochMetrics bestEpoch = EpochMetrics.findBest(epochs).orElseThrow();
      return "%s: %s".formatted(model, bestEpoch.formatSummary(epochs.size()));
    }
  }
}
