package org.lotuspick.commands.research.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.commands.PickClassOptions;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localizationevaluation.StrategyEvaluator;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The CLI options that select the localization strategies and classes to evaluate.
final class StrategyOptions {
  @Option(
      names = "--strategy",
      paramLabel = "NAME",
      split = ",",
      description =
          "Strategies to evaluate on an RGB-D directory with ground truth; combine parts as PAIRING+LOCATOR+DEPTH. Default: all.")
  private List<String> strategyNames = new ArrayList<>();

  @Mixin private PickClassOptions classOptions = new PickClassOptions();

  boolean hasOverrides() {
    return !strategyNames.isEmpty()
        || !classOptions.getFruitClasses().isEmpty()
        || classOptions.getStalkClass() != null;
  }

  StrategyEvaluator createEvaluator(PluginRegistry registry, SourceFactory sourceFactory) {
    List<String> selectedNames =
        strategyNames.isEmpty() ? LocalizationStrategy.listNames(registry) : strategyNames;
    return new StrategyEvaluator(
        registry,
        sourceFactory,
        selectedNames.stream()
            .distinct()
            .map(name -> LocalizationStrategy.fromName(registry, name))
            .toList(),
        classOptions.getFruitClasses(),
        classOptions.getStalkClass());
  }
}
