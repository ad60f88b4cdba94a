package org.lotuspick.it.networks;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.PluginRegistry.PluginInfo;
import org.lotuspick.commands.internal.OptionEntry;
import org.lotuspick.commands.internal.OptionVocabulary;
import org.lotuspick.pipeline.PipelineSchema;

/// Generates `docs/configuration.md` from the declared options.
final class ConfigurationReference {
  private ConfigurationReference() {}

  static String generateMarkdown(
      List<OptionSpec<?>> recipeOptions, List<PluginInfo> parts, OptionVocabulary vocabulary) {
    StringBuilder partSections = new StringBuilder();
    for (PluginInfo part : parts) {
      List<OptionEntry> entries = vocabulary.listPartEntries(part);
      partSections
          .append("\n### %s `%s`\n\n%s.".formatted(part.role(), part.name(), part.summary()))
          .append(entries.isEmpty() ? " It has no options.\n" : "\n\n" + formatTable(entries));
    }
    return """
    # Configuration reference

    Every key of a recipe, of the robot's configuration file and of the bundled parts. `--set KEY=VALUE` sets a key, and
    its value is YAML. A bare name in place of a section is short for its `use` key: `attention=se` is `attention.use=se`.
    `help SECTION` and `help [ROLE] PART` print the same facts, for installed plug-ins too.

    This page is generated from the declarations in the code. `DeclaredOptionsTest` fails when it is stale; then run
    `cp it-tests/target/configuration.md docs/`.

    ## Recipe

    A default applies where neither the recipe nor its bases set the key. See [Recipes](recipes.md).

    %s
    ## Robot

    The keys of `robot start --config FILE`; see [Robot](robot.md). `pick` takes the `source`, `poses` and `strategy` sections.

    %s
    ## Parts

    Blocks, dataset formats, engines and recorders have no options.
    %s\
    """
        .formatted(
            formatTable(OptionEntry.flattenOptions("", recipeOptions)),
            formatTable(OptionEntry.flattenOptions("", PipelineSchema.OPTIONS)),
            partSections);
  }

  private static String formatTable(List<OptionEntry> entries) {
    return "| Key | Type | Default | Valid values | Description |\n|---|---|---|---|---|\n"
        + entries.stream().map(ConfigurationReference::formatRow).collect(Collectors.joining());
  }

  private static String formatRow(OptionEntry entry) {
    OptionSpec<?> spec = entry.spec();
    return Stream.of(
            "`" + entry.key() + "`",
            entry.formatType(),
            spec.getDefaultText().replace("*", "\\*"),
            spec.getRange(),
            spec.getDescription())
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
