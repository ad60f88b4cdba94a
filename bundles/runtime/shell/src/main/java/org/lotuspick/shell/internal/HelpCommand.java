package org.lotuspick.shell.internal;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.felix.service.command.CommandSession;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.NameSuggestions;
import org.lotuspick.shell.TextTable;
import org.lotuspick.shell.Vocabulary;

/// The `help` command. Gogo finds its methods by reflection.
public final class HelpCommand {
  private final CommandRegistry registry;

  HelpCommand(CommandRegistry registry) {
    this.registry = registry;
  }

  /// Lists all commands, or shows the command or the topic that `tokens` name.
  public @Nullable Object help(CommandSession gogoSession, String[] tokens) throws Exception {
    if (tokens.length == 0) {
      return formatSummaries(registry.listCommands().stream())
          + "\n\n'help COMMAND' shows its usage, 'help [ROLE] PART' a part's options, and 'help SECTION'"
          + "\nthe keys of a section, such as optimizer. Gogo's built-in commands, such as lb, stop, start,"
          + "\ninstall and update, work too: 'felix:help' lists them.";
    }
    String commandName = String.join(" ", tokens);
    Optional<String> topicHelp =
        registry.getVocabularies().stream()
            .flatMap(vocabulary -> vocabulary.findHelp(List.of(tokens)).stream())
            .reduce((firstText, secondText) -> firstText + "\n\n" + secondText);
    if (registry.listCommands().stream()
        .anyMatch(descriptor -> (descriptor.getName() + " ").startsWith(commandName + " "))) {
      return gogoSession.execute("lotus:" + commandName + " --help")
          + topicHelp.map("\n\n"::concat).orElse("");
    }
    if (topicHelp.isPresent()) {
      return topicHelp.get();
    }
    if (!commandName.matches("[\\w:]+")
        || gogoSession.get(commandName.contains(":") ? commandName : "*:" + commandName) == null) {
      throw createUnknownTopicException(List.of(tokens));
    }
    return gogoSession.execute("felix:help " + commandName);
  }

  /// After a role, the error lists its parts. Otherwise it is about a topic only if one is similar.
  private BadInputException createUnknownTopicException(List<String> tokens) {
    List<String> precedingTokens =
        Stream.concat(Stream.of("help"), tokens.stream().limit(tokens.size() - 1L)).toList();
    List<String> topics = registry.listCompletions(Vocabulary.HELP_TOPIC, precedingTokens);
    boolean isTopic =
        tokens.size() > 1
            ? !topics.isEmpty()
            : NameSuggestions.findClosestName(tokens.getLast(), topics).isPresent();
    return isTopic
        ? BadInputException.unknown("help topic", tokens.getLast(), topics)
        : registry.createUnknownCommandException(tokens);
  }

  static String formatSummaries(Stream<CommandDescriptor> commands) {
    TextTable table = new TextTable("command", "summary");
    commands.forEach(descriptor -> table.addRow(descriptor.getName(), descriptor.getSummary()));
    return table.toString();
  }
}
