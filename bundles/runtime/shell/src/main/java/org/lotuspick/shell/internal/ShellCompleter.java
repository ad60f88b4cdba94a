package org.lotuspick.shell.internal;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.felix.gogo.jline.Shell;
import org.apache.felix.service.command.CommandSession;
import org.jline.builtins.Completers.FilesCompleter;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.lotuspick.shell.Vocabulary;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/// Tab completion of commands, their options, the values from each [Vocabulary], and file names.
record ShellCompleter(CommandRegistry registry, CommandSession gogoSession) implements Completer {
  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    List<String> precedingTokens = line.words().subList(0, line.wordIndex());
    List<String> completions = findCompletions(precedingTokens, line.word());
    for (String completion : completions) {
      // A setting completes in two steps: `KEY=` without a trailing space, and then its value.
      boolean isKey = completion.endsWith("=");
      if (!completion.contains("=") || isKey != line.word().contains("=")) {
        candidates.add(new Candidate(completion, completion, null, null, null, null, !isKey));
      }
    }
    if (completions.stream().noneMatch(completion -> completion.startsWith(line.word()))) {
      new FilesCompleter(gogoSession::currentDir).complete(reader, line, candidates);
    }
  }

  private List<String> findCompletions(List<String> precedingTokens, String currentToken) {
    if (precedingTokens.isEmpty()) {
      return listCommandNames(currentToken).toList();
    }
    if (precedingTokens.getFirst().equals("help")) {
      return Stream.concat(
              precedingTokens.size() == 1 ? listCommandNames(currentToken) : Stream.empty(),
              registry.listCompletions(Vocabulary.HELP_TOPIC, precedingTokens).stream())
          .distinct()
          .toList();
    }
    Optional<CommandDescriptor> command = registry.findCommand(precedingTokens);
    if (command.isPresent()) {
      return registry.withCommand(
          command.get(),
          (_, parser) ->
              currentToken.startsWith("-")
                  ? parser.getOptionNames()
                  : parser
                      .findNextArgument(command.get().getArguments(precedingTokens))
                      .map(argument -> findValueCompletions(argument, precedingTokens))
                      .orElse(List.of()));
    }
    return registry.listCommands().stream()
        .map(CommandDescriptor::getNameTokens)
        .filter(nameTokens ->
            nameTokens.size() == 2 && nameTokens.subList(0, 1).equals(precedingTokens))
        .map(List::getLast)
        .toList();
  }

  private Stream<String> listCommandNames(String currentToken) {
    return Shell.getCommands(gogoSession).stream()
        .map(name -> currentToken.contains(":") ? name : name.substring(name.indexOf(':') + 1))
        .distinct();
  }

  private List<String> findValueCompletions(ArgSpec argument, List<String> precedingTokens) {
    if (argument.type().isEnum()) {
      return Stream.of(argument.type().getEnumConstants())
          .map(value -> value.toString().toLowerCase(Locale.ROOT))
          .toList();
    }
    String argumentName =
        argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
    return registry.listCompletions(argumentName, precedingTokens);
  }
}
