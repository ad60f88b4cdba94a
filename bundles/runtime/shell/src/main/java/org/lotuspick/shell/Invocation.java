package org.lotuspick.shell;

import java.nio.file.Path;
import org.lotuspick.api.Progress;
import org.osgi.annotation.versioning.ProviderType;

/// The context of one command invocation: its output channels and directories.
@ProviderType
public interface Invocation {
  /// Returns the reporter for log messages and the progress bar, on standard error.
  Progress progress();

  /// Prints `result` immediately, for commands that stream results; with `--json`, as one line.
  void emit(Object result);

  /// Returns the installation directory, whose `models/` has the recipes and the default model.
  Path home();

  /// Returns the shell's working directory.
  Path folder();

  /// Resolves `argument`, which is a name or a path, against the working directory if that path
  /// exists; otherwise returns it unchanged.
  String nameOrPath(String argument);

  /// Whether the process exits after this command, so that no background job can continue.
  boolean alone();
}
