package org.lotuspick.data;

import java.nio.file.Path;
import java.util.Map;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.osgi.annotation.versioning.ProviderType;

/// Loads datasets with the installed format that recognizes them.
@ProviderType
public interface DatasetLoader {
  /// A dataset after a [DataConfig] has been applied.
  ///
  /// @param format the name of the format plug-in that read it; empty for unlabeled images
  /// @param config what a run must store to reproduce the classes and splits
  record ResolvedDataset(String format, Dataset dataset, DataConfig config) {}

  /// Reads and validates a dataset for training or evaluation, with its classes and splits
  /// unchanged, and logs its warnings.
  ///
  /// @throws BadInputException if an image is corrupt or a label is invalid
  Dataset open(Path path, Progress progress);

  /// Like [#open], but applies the class mapping, and splits a dataset without a validation split.
  ResolvedDataset openForTraining(Path path, DataConfig config, Progress progress);

  /// Like [#open], but with the classes of a model's training run and, if the run split these
  /// images, with the same splits.
  ///
  /// @param recipe the recipe in the model's metadata
  Dataset openForModel(Path path, Map<String, ?> recipe, Progress progress);

  /// Reads a dataset and returns its issues with it, without throwing on errors.
  Dataset read(Path path, Progress progress);

  /// Reads a dataset with `config` applied and returns its issues, without throwing on errors.
  ///
  /// @param shouldSplit whether to split it if it has no validation split
  ResolvedDataset read(Path path, DataConfig config, boolean shouldSplit, Progress progress);

  /// Logs one line per warning kind, and one line for all notices.
  ///
  /// @throws BadInputException if an image is corrupt or a label is invalid
  Dataset requireValid(Dataset dataset, Progress progress);
}
