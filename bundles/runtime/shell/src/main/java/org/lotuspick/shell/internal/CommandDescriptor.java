package org.lotuspick.shell.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Usage;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;

/// The metadata of an installed command, read from its service properties.
record CommandDescriptor(ServiceReference<Command> reference) {
  String getName() {
    return getProperty("name");
  }

  String getSummary() {
    return getProperty("summary");
  }

  String getExample() {
    return getProperty("example");
  }

  List<String> getNameTokens() {
    return List.of(getName().split(" "));
  }

  /// Whether `tokens` starts with this command's name. An option in the name may be at any index.
  boolean matchesCommandLine(List<String> tokens) {
    List<String> positionalTokens =
        getNameTokens().stream().filter(token -> !token.startsWith("--")).toList();
    return Collections.indexOfSubList(tokens, positionalTokens) == 0
        && tokens.containsAll(getNameTokens());
  }

  /// Returns `tokens`, which must satisfy [#matchesCommandLine], without the command name.
  List<String> getArguments(List<String> tokens) {
    List<String> arguments = new ArrayList<>(tokens);
    getNameTokens().forEach(arguments::remove);
    return arguments;
  }

  /// Whether each invocation gets a new instance, without the previous one's option values.
  boolean isPrototype() {
    return Constants.SCOPE_PROTOTYPE.equals(reference.getProperty(Constants.SERVICE_SCOPE));
  }

  private String getProperty(String key) {
    return String.valueOf(reference.getProperty(Usage.PREFIX_ + key));
  }
}
