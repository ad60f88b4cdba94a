package org.lotuspick.commands.internal;

import static org.lotuspick.commands.internal.OptionEntry.flattenOptions;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.part.PluginRegistry.PluginInfo;
import org.lotuspick.commands.RecipeOptionProvider;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.pipeline.PipelineSchema;
import org.lotuspick.shell.Vocabulary;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferencePolicyOption;

/// Derives help topics and tab completion from the installed parts and the declared options.
@Component
public final class OptionVocabulary implements Vocabulary {
  private static final String RECIPE_TOPIC = "recipe";
  private static final String ROBOT_TOPIC = "robot";

  private final PluginRegistry registry;
  private final List<OptionEntry> recipeEntries;
  private final List<OptionEntry> robotEntries = flattenOptions("", PipelineSchema.OPTIONS);

  @Activate
  public OptionVocabulary(
      @Reference PluginRegistry registry,
      @Reference(policyOption = ReferencePolicyOption.GREEDY)
          List<RecipeOptionProvider> providers) {
    this.registry = registry;
    recipeEntries =
        providers.stream()
            .flatMap(provider -> flattenOptions("", provider.listRecipeOptions()).stream())
            .toList();
  }

  @Override
  public List<String> words(String argument, List<String> precedingTokens) {
    Stream<String> candidates =
        switch (argument) {
          case "ROLE" -> registry.listParts().stream().map(PluginInfo::role);
          case "NAME" ->
              precedingTokens.getFirst().equals("check")
                  ? listPartNames(precedingTokens.getLast())
                  : Stream.empty();
          case HELP_TOPIC ->
              precedingTokens.size() > 1 ? listPartNames(precedingTokens.getLast()) : listTopics();
          case "--to", "--save", "--format" -> listPartNames("dataset-format");
          case "--engine", "--pairing", "--locator", "--depth", "--sink" ->
              listPartNames(argument.substring(2));
          case "--strategy" -> LocalizationStrategy.listNames(registry).stream();
          case "--set", "KEY=VALUE" ->
              streamCommandEntries(precedingTokens.getFirst())
                  .flatMap(this::addPartOptions)
                  .flatMap(this::listSettings);
          default -> Stream.empty();
        };
    return candidates.distinct().toList();
  }

  /// A name with several meanings, such as that of parts in several roles, shows all of them.
  @Override
  public Optional<String> findHelp(List<String> topicTokens) {
    String topic = String.join(" ", topicTokens);
    List<String> paragraphs = new ArrayList<>();
    paragraphs.add(formatKeys("Recipe keys:", selectEntries(recipeEntries, RECIPE_TOPIC, topic)));
    paragraphs.add(
        formatKeys("Keys of robot start:", selectEntries(robotEntries, ROBOT_TOPIC, topic)));
    List<String> roles =
        streamEntries()
            .filter(entry -> entry.key().equals(topic))
            .map(entry -> entry.spec().getRole())
            .toList();
    List<String> partLines =
        registry.listParts().stream()
            .filter(part -> part.role().equals(topic) || roles.contains(part.role()))
            .map(part -> "  %s: %s".formatted(part.name(), part.summary()))
            .toList();
    paragraphs.add(formatParagraph("Parts ('help PART' shows a part's options):", partLines));
    registry.listParts().stream()
        .filter(part -> topic.equals(part.name()) || topic.equals(part.role() + " " + part.name()))
        .forEach(part -> paragraphs.add(formatPart(part)));
    paragraphs.removeIf(String::isEmpty);
    return paragraphs.isEmpty() ? Optional.empty() : Optional.of(String.join("\n\n", paragraphs));
  }

  /// The options of `part`, with the keys that `--set` takes.
  public List<OptionEntry> listPartEntries(PluginInfo part) {
    String path =
        streamEntries()
            .filter(entry -> entry.spec().isSection() && entry.spec().getRole().equals(part.role()))
            .findFirst()
            .map(entry -> entry.getPartPath(part.name()))
            .orElse("");
    return flattenOptions(path, registry.listOptions(part.role(), part.name()));
  }

  private String formatPart(PluginInfo part) {
    String heading = "%s %s: %s".formatted(part.role(), part.name(), part.summary());
    List<OptionEntry> entries = listPartEntries(part);
    return entries.isEmpty()
        ? heading + "\n  It declares no options."
        : formatKeys(heading, entries);
  }

  private static String formatKeys(String heading, List<OptionEntry> entries) {
    return formatParagraph(heading, entries.stream().map(OptionEntry::formatHelp).toList());
  }

  private static String formatParagraph(String heading, List<String> lines) {
    return lines.isEmpty() ? "" : heading + "\n" + String.join("\n", lines);
  }

  /// All `entries` if `topic` is `rootTopic`, or else those under the key or the role `topic`.
  private static List<OptionEntry> selectEntries(
      List<OptionEntry> entries, String rootTopic, String topic) {
    String path =
        entries.stream()
            .filter(entry -> entry.spec().getRole().equals(topic))
            .map(OptionEntry::key)
            .findFirst()
            .orElse(topic);
    return entries.stream()
        .filter(entry -> topic.equals(rootTopic) || (entry.key() + ".").startsWith(path + "."))
        .toList();
  }

  private Stream<String> listTopics() {
    return Stream.concat(
        Stream.concat(
            recipeEntries.isEmpty() ? Stream.empty() : Stream.of(RECIPE_TOPIC),
            streamEntries().filter(entry -> entry.spec().isSection()).map(OptionEntry::key)),
        registry.listParts().stream().flatMap(part -> Stream.of(part.role(), part.name())));
  }

  /// The keys that the `--set` of `commandName` takes, without those of parts.
  private Stream<OptionEntry> streamCommandEntries(String commandName) {
    if (commandName.equals(ROBOT_TOPIC)) {
      return Stream.concat(
          robotEntries.stream(), flattenOptions("", LocalizationStrategy.STEPS).stream());
    }
    List<OptionSpec<Options>> sections = SourceOptions.listSections(commandName);
    // These commands take their sources as arguments.
    return sections.isEmpty()
        ? recipeEntries.stream()
        : flattenOptions("", sections).stream()
            .filter(entry -> !entry.key().matches("(source|poses)\\.use"));
  }

  /// Returns `entry` and, for a section with a role, the options of every part of that role.
  private Stream<OptionEntry> addPartOptions(OptionEntry entry) {
    String role = entry.spec().getRole();
    Stream<String> partNames = entry.spec().isSection() ? listPartNames(role) : Stream.empty();
    return Stream.concat(
        Stream.of(entry),
        partNames.flatMap(name ->
            flattenOptions(entry.getPartPath(name), registry.listOptions(role, name)).stream()));
  }

  /// Returns `KEY=`, and `KEY=VALUE` for each known value. A section takes the values of its `use`.
  private Stream<String> listSettings(OptionEntry entry) {
    OptionSpec<?> spec = entry.spec();
    if (spec.isSection()) {
      return spec.getChildren().stream()
          .filter(child -> child.getKey().equals(OptionSpec.USE_KEY) && !child.getRole().isEmpty())
          .flatMap(child -> listSettings(new OptionEntry(entry.key(), child)));
    }
    List<String> values = new ArrayList<>(List.of(""));
    values.addAll(spec.getChoices());
    if (!spec.getRole().isEmpty()) {
      listPartNames(spec.getRole()).forEach(values::add);
      spec.getDefault().map(String::valueOf).ifPresent(values::add);
    }
    return values.stream().map(value -> entry.key() + "=" + value);
  }

  private Stream<OptionEntry> streamEntries() {
    return Stream.concat(recipeEntries.stream(), robotEntries.stream());
  }

  private Stream<String> listPartNames(String role) {
    return registry.listParts().stream()
        .filter(part -> part.role().equals(role))
        .map(PluginInfo::name);
  }
}
