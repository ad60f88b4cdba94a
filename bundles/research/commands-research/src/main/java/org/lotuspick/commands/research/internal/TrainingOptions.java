package org.lotuspick.commands.research.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.recipe.Recipe;
import picocli.CommandLine.Option;

/// The recipe override and hardware options shared by `train` and `study`.
final class TrainingOptions {
  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Set a key; see 'help recipe'.")
  private List<String> settings = new ArrayList<>();

  @Option(names = "--precision", description = "auto, fp32 or bf16.")
  Precision precision = Precision.AUTO;

  @Option(names = "--device", description = "auto, cpu, cuda or cuda:N.")
  Device device = Device.AUTO;

  private final List<String> shorthandSettings = new ArrayList<>();

  @Option(names = "--epochs", paramLabel = "N", description = "Sets train.epochs.")
  void setEpochs(int value) {
    shorthandSettings.add("train.epochs=" + value);
  }

  @Option(names = "--batch", paramLabel = "N", description = "Sets train.batch, the batch size.")
  void setBatchSize(int value) {
    shorthandSettings.add("train.batch=" + value);
  }

  @Option(names = "--size", paramLabel = "N", description = "Sets size, the input size in pixels.")
  void setInputSize(int value) {
    shorthandSettings.add("size=" + value);
  }

  @Option(
      names = "--tile",
      paramLabel = "N",
      description = "Sets tile: also train on tiles of N pixels.")
  void setTileSize(int value) {
    shorthandSettings.add("tile=" + value);
  }

  @Option(names = "--scale", paramLabel = "NAME", description = "Sets scale: n, s, m, l or x.")
  void setScale(String value) {
    shorthandSettings.add("scale=" + value);
  }

  /// Adds a `KEY=VALUE` setting for a command-specific option.
  void addSetting(String setting) {
    shorthandSettings.add(setting);
  }

  /// Returns `recipe` with these settings and then `dataOptions` applied.
  Recipe applyTo(Recipe recipe, DataConfigOptions dataOptions) {
    return dataOptions.applyTo(recipe.withSettings(settings).withSettings(shorthandSettings));
  }

  /// Whether the options would change the configuration of a resumed run; `device` does not.
  boolean hasRunOverrides() {
    return precision != Precision.AUTO || !settings.isEmpty() || !shorthandSettings.isEmpty();
  }
}
