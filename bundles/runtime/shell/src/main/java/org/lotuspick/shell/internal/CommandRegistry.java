package org.lotuspick.shell.internal;

import static org.apache.felix.service.command.CommandProcessor.COMMAND_FUNCTION;
import static org.apache.felix.service.command.CommandProcessor.COMMAND_SCOPE;

import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Function;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Vocabulary;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceObjects;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.util.tracker.ServiceTracker;

/// The installed commands. Each is registered with Gogo in scope `lotus` while its service exists.
@Component(service = CommandRegistry.class, immediate = true)
public final class CommandRegistry {
  /// A callback that receives a new instance of a command.
  interface CommandCallback<R, E extends Exception> {
    R apply(Command command, CommandLineParser parser) throws E;
  }

  private static final List<String> BUILT_IN_NAMES =
      List.of("exit", "help", Console.VERSION_COMMAND);

  private final BundleContext context;
  private final ServiceTracker<Command, ServiceRegistration<?>> commandTracker;
  private final ServiceTracker<Vocabulary, Vocabulary> vocabularyTracker;

  @Activate
  public CommandRegistry(BundleContext context) {
    this.context = context;
    commandTracker =
        new ServiceTracker<>(context, Command.class, null) {
          @Override
          public ServiceRegistration<?> addingService(ServiceReference<Command> reference) {
            String functionName = new CommandDescriptor(reference).getNameTokens().getFirst();
            Function function =
                (gogoSession, arguments) -> dispatchCommand(gogoSession, functionName, arguments);
            return registerGogoCommands(context, "lotus", function, functionName);
          }

          @Override
          public void removedService(
              ServiceReference<Command> reference, ServiceRegistration<?> registration) {
            registration.unregister();
          }
        };
    commandTracker.open();
    vocabularyTracker = new ServiceTracker<>(context, Vocabulary.class, null);
  }

  @Deactivate
  void close() {
    commandTracker.close();
    vocabularyTracker.close();
  }

  /// Opens the tracker lazily, so that running a single command activates no [Vocabulary].
  Collection<Vocabulary> getVocabularies() {
    vocabularyTracker.open();
    return vocabularyTracker.getTracked().values();
  }

  /// The candidates of all vocabularies; see [Vocabulary#words].
  List<String> listCompletions(String argument, List<String> precedingTokens) {
    return getVocabularies().stream()
        .flatMap(vocabulary -> vocabulary.words(argument, precedingTokens).stream())
        .toList();
  }

  /// Registers a function, or an object's methods, as Gogo commands in `scope`.
  ///
  /// @param functionNames separated by spaces
  static ServiceRegistration<?> registerGogoCommands(
      BundleContext context, String scope, Object target, String functionNames) {
    var properties = Map.of(COMMAND_SCOPE, scope, COMMAND_FUNCTION, functionNames.split(" "));
    return context.registerService(Object.class, target, FrameworkUtil.asDictionary(properties));
  }

  List<CommandDescriptor> listCommands() {
    return commandTracker.getTracked().keySet().stream()
        .map(CommandDescriptor::new)
        .sorted(Comparator.comparing(CommandDescriptor::getName))
        .toList();
  }

  /// Finds the command with the longest name that is a prefix of `tokens`.
  Optional<CommandDescriptor> findCommand(List<String> tokens) {
    return listCommands().stream()
        .filter(descriptor -> descriptor.matchesCommandLine(tokens))
        .max(Comparator.comparingInt(descriptor -> descriptor.getNameTokens().size()));
  }

  /// The error lists the subcommands of the first token or, if it has none, all commands.
  BadInputException createUnknownCommandException(List<String> tokens) {
    List<String> commandNames = listCommands().stream().map(CommandDescriptor::getName).toList();
    List<String> subcommandNames =
        commandNames.stream().filter(name -> name.startsWith(tokens.getFirst() + " ")).toList();
    if (!subcommandNames.isEmpty()) {
      return BadInputException.unknown(
          "command", tokens.stream().limit(2).collect(Collectors.joining(" ")), subcommandNames);
    }
    List<String> allNames = Stream.concat(commandNames.stream(), BUILT_IN_NAMES.stream()).toList();
    return BadInputException.unknown("command", tokens.getFirst(), allNames);
  }

  <R extends @Nullable Object, E extends Exception> R withCommand(
      CommandDescriptor descriptor, CommandCallback<R, E> callback) throws E {
    if (!descriptor.isPrototype()) {
      throw new IllegalStateException(
          descriptor.getName() + " must be a component of prototype scope");
    }
    ServiceObjects<Command> serviceObjects = context.getServiceObjects(descriptor.reference());
    Command command = serviceObjects == null ? null : serviceObjects.getService();
    if (serviceObjects == null || command == null) {
      throw new IllegalStateException(
          descriptor.getName() + " could not be activated; 'doctor' reports the cause");
    }
    try {
      return callback.apply(command, new CommandLineParser(command, descriptor, this));
    } finally {
      if (descriptor.reference().getBundle() != null) {
        serviceObjects.ungetService(command);
      }
    }
  }

  private @Nullable Object dispatchCommand(
      CommandSession gogoSession, String functionName, List<Object> arguments) throws Exception {
    List<String> tokens =
        Stream.concat(Stream.of(functionName), arguments.stream().map(String::valueOf)).toList();
    Optional<CommandDescriptor> matchingCommand = findCommand(tokens);
    if (matchingCommand.isEmpty() && tokens.contains("--help")) {
      return HelpCommand.formatSummaries(
          listCommands().stream()
              .filter(subcommand -> subcommand.getNameTokens().getFirst().equals(functionName)));
    }
    CommandDescriptor descriptor =
        matchingCommand.orElseThrow(() -> createUnknownCommandException(tokens));
    Optional<ShellSession> session = ShellSession.of(gogoSession);
    session.ifPresent(ShellSession::registerCommandThread);
    try {
      return this.<@Nullable Object, Exception>withCommand(
          descriptor,
          (command, parser) ->
              runCommand(gogoSession, command, parser, descriptor.getArguments(tokens)));
    } finally {
      session.ifPresent(ShellSession::unregisterCommandThread);
    }
  }

  private @Nullable Object runCommand(
      CommandSession gogoSession, Command command, CommandLineParser parser, List<String> arguments)
      throws Exception {
    Path homeDirectory = Path.of(context.getProperty("lotus.home"));
    try (var invocation =
        new GogoCommandContext(gogoSession, homeDirectory, parser::isJsonOutput)) {
      parser.parse(arguments, invocation::resolvePath);
      if (parser.isHelpRequested()) {
        return parser.getUsageMessage();
      }
      Object result = command.run(invocation);
      // Gogo would print a returned result on the terminal, and leave the file of `>` empty.
      if (result != null && (parser.isJsonOutput() || invocation.isRedirected())) {
        invocation.emit(result);
        return null;
      }
      return result;
    }
  }
}
