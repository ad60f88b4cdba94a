package org.lotuspick.shell;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/// A shell command. Its fields carry picocli's `@Option` and `@Parameters`, so each invocation
/// needs a new instance:
///
/// ```java
/// @Component(scope = ServiceScope.PROTOTYPE)
/// @Usage(name = "greet", summary = "Say hello", example = "greet --to pond")
/// public final class GreetCommand implements Command {
///   @Option(names = "--to", description = "Whom to greet.")
///   private String to = "world";
///
///   @Override
///   public Greeting run(Invocation invocation) {
///     return new Greeting(to);
///   }
/// }
/// ```
///
/// `--json` and `--help` are added. `Path` fields are resolved against the shell's working
/// directory. Ctrl-C interrupts the thread, and the shell waits for the command to return or throw.
@ConsumerType
public interface Command {
  /// Executes the command.
  ///
  /// @return a record or a list of records, or null if all results were passed to [Invocation#emit]
  /// @throws org.lotuspick.api.BadInputException to fail with a one-line message and exit status 2
  @Nullable Object run(Invocation invocation) throws Exception;
}
