package org.lotuspick.shell.internal;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.NameSuggestions;
import org.lotuspick.api.engine.Device;
import org.lotuspick.shell.Command;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/// Parses a command's options and parameters, including the options common to all commands.
final class CommandLineParser {
  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean jsonOutput;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  private boolean helpRequested;

  private final CommandLine parser;
  private final CommandRegistry registry;

  CommandLineParser(Command command, CommandDescriptor descriptor, CommandRegistry registry) {
    this.registry = registry;
    CommandSpec spec = CommandSpec.forAnnotatedObjectLenient(command).name(descriptor.getName());
    spec.usageMessage()
        .description(descriptor.getSummary().replace("%", "%%"))
        .footer("", "Example:", "  " + descriptor.getExample().replace("%", "%%"))
        .abbreviateSynopsis(true)
        .sortOptions(false)
        .width(100);
    parser =
        new CommandLine(spec)
            .addMixin("common", this)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true);
  }

  /// Parses `arguments` into the command's annotated fields.
  void parse(List<String> arguments, Function<String, Path> pathResolver) {
    try {
      parser
          .registerConverter(Path.class, pathResolver::apply)
          .registerConverter(Charset.class, CommandLineParser::parseEncoding)
          .registerConverter(Device.class, CommandLineParser::parseDevice)
          .parseArgs(arguments.toArray(String[]::new));
    } catch (ParameterException e) {
      String commandName = parser.getCommandName();
      List<String> suggestions =
          e instanceof UnmatchedArgumentException unmatchedException
              ? listSuggestions(unmatchedException)
              : List.of();
      String hint =
          suggestions.isEmpty()
              ? "see '" + commandName + " --help'"
              : "did you mean " + String.join(" or ", suggestions) + "?";
      throw new BadInputException(commandName + ": " + e.getMessage() + "; " + hint, e);
    }
  }

  /// Prefers the equivalent of another tool's `--flag` or `key=value` to a similar spelling.
  private List<String> listSuggestions(UnmatchedArgumentException exception) {
    return exception.getUnmatched().stream()
        .filter(token -> token.startsWith("-") || token.contains("="))
        .limit(1)
        .map(token -> token.replaceAll("^-+|=.*", ""))
        .flatMap(
            term -> Stream.concat(Stream.of(term), NameSuggestions.listEquivalents(term).stream()))
        .flatMap(name -> findOptionSyntax(name).stream())
        .findFirst()
        .map(List::of)
        .orElseGet(exception::getSuggestions);
  }

  /// How this command spells `name`: as a flag, or as a key of `--set`.
  private Optional<String> findOptionSyntax(String name) {
    if (getOptionNames().contains("--" + name)) {
      return Optional.of("--" + name);
    }
    List<String> nameTokens = List.of(parser.getCommandName().split(" "));
    return getOptionNames().contains("--set")
            && registry.listCompletions("--set", nameTokens).contains(name + "=")
        ? Optional.of("--set " + name + "=VALUE")
        : Optional.empty();
  }

  private static Device parseDevice(String name) {
    try {
      return new Device(name);
    } catch (BadInputException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  private static Charset parseEncoding(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException _) {
      throw new CommandLine.TypeConversionException(
          "'%s' is not a text encoding, such as gbk or windows-1252".formatted(name));
    }
  }

  boolean isJsonOutput() {
    return jsonOutput;
  }

  boolean isHelpRequested() {
    return helpRequested;
  }

  String getUsageMessage() {
    return parser.getUsageMessage(Ansi.OFF).stripTrailing();
  }

  /// Finds the option or positional parameter that consumes the token after `arguments`.
  Optional<ArgSpec> findNextArgument(List<String> arguments) {
    CommandSpec spec = parser.getCommandSpec();
    int position = 0;
    OptionSpec pendingOption = null;
    for (String token : arguments) {
      if (pendingOption == null && token.startsWith("-")) {
        OptionSpec option = spec.optionsMap().get(token);
        pendingOption = option != null && option.arity().min() > 0 ? option : null;
      } else {
        position += pendingOption == null ? 1 : 0;
        pendingOption = null;
      }
    }
    int parameterIndex = position;
    return Optional.<ArgSpec>ofNullable(pendingOption)
        .or(() ->
            spec.positionalParameters().stream()
                .filter(parameter -> parameter.index().contains(parameterIndex))
                .findFirst());
  }

  List<String> getOptionNames() {
    return parser.getCommandSpec().options().stream()
        .filter(option -> !option.hidden())
        .map(OptionSpec::longestName)
        .toList();
  }
}
