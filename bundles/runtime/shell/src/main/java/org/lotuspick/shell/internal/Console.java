package org.lotuspick.shell.internal;

import static org.lotuspick.shell.internal.CommandRegistry.registerGogoCommands;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.felix.gogo.jline.Builtin;
import org.apache.felix.gogo.jline.Converters;
import org.apache.felix.gogo.jline.Posix;
import org.apache.felix.gogo.jline.Procedural;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.Converter;
import org.apache.felix.service.command.Function;
import org.lotuspick.support.ErrorMessages;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Runs the launcher's arguments and returns the exit status. It uses Gogo JLine as a library,
/// because that bundle's activator would acquire the terminal even for a single command.
@Component(
    service = {ToIntFunction.class, Console.class},
    property = "lotus.console=true")
public final class Console implements ToIntFunction<List<String>> {
  private static final Logger LOGGER = LoggerFactory.getLogger(Console.class);

  static final String VERSION_COMMAND = "--version";

  private final CommandProcessor processor;
  private final CommandRegistry registry;
  private final Path historyFile;
  private final int terminalWidth;
  final CheckedPrintStream out = new CheckedPrintStream(new FileOutputStream(FileDescriptor.out));
  final PrintStream err =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);

  @Activate
  public Console(
      BundleContext context,
      @Reference CommandProcessor processor,
      @Reference CommandRegistry registry) {
    this.processor = processor;
    this.registry = registry;
    historyFile = Path.of(context.getProperty("lotus.cache"), "history");
    terminalWidth = Integer.getInteger("lotus.columns", 0);
    context.registerService(
        Converter.class, new Converters(context.getBundle(0).getBundleContext()), null);
    registerGogoCommands(context, "lotus", new HelpCommand(registry), "help");
    // OSGi writes Maven's 1.2.3-SNAPSHOT as 1.2.3.SNAPSHOT.
    String version = context.getBundle().getVersion().toString();
    Function versionFunction =
        (_, _) -> "LotusPick " + version.replaceFirst("^(\\d+\\.\\d+\\.\\d+)\\.", "$1-");
    registerGogoCommands(context, "lotus", versionFunction, VERSION_COMMAND);
    registerGogoCommands(context, "gogo", new Builtin(), "format new set tac type history");
    registerGogoCommands(
        context, "gogo", new Procedural(), "each if not throw try until while break continue");
    String posixNames = "cat cd clear date echo grep head ls pwd sleep sort tail wc";
    registerGogoCommands(context, "gogo", new Posix(processor), posixNames);
  }

  @Override
  public int applyAsInt(List<String> arguments) {
    try (ShellSession session = createSession()) {
      if (arguments.isEmpty()) {
        return createInteractiveShell(session, session).run();
      }
      String firstArgument = arguments.getFirst();
      if (firstArgument.endsWith(".gosh")) {
        return session.runScript(Path.of(firstArgument), arguments.subList(1, arguments.size()));
      }
      return session.runCommand(
          firstArgument.matches("-h|--help") ? List.of("help") : arguments, true);
    } catch (IOException e) {
      LOGGER.error("the console failed", e);
      err.println(ErrorMessages.formatLine(e));
      return ErrorReport.EXIT_INTERNAL_ERROR;
    }
  }

  /// Creates an interactive shell that passes its input lines to `executor`.
  InteractiveShell createInteractiveShell(CommandExecutor executor, ShellSession localSession) {
    return new InteractiveShell(executor, localSession.getGogoSession(), registry, historyFile);
  }

  /// Creates a session on this process's standard streams.
  ShellSession createSession() {
    return new ShellSession(processor, registry, out, err, terminalWidth);
  }
}
