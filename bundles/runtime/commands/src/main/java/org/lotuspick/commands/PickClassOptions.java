package org.lotuspick.commands;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The command-line options that select the fruit classes and the stalk class.
public final class PickClassOptions {
  @Option(
      names = "--fruit",
      paramLabel = "CLASS",
      split = ",",
      description = "The classes to pick. Default: all but the stalk.")
  private List<String> fruitClasses = new ArrayList<>();

  @Option(
      names = "--stalk",
      paramLabel = "CLASS",
      description = "The stalk class. Default: the one named stalk, stem, peduncle or pedicel.")
  private @Nullable String stalkClass;

  /// Empty selects every class except the stalk class.
  public List<String> getFruitClasses() {
    return fruitClasses;
  }

  /// Null selects the class named stalk, stem, peduncle or pedicel.
  public @Nullable String getStalkClass() {
    return stalkClass;
  }
}
