package org.lotuspick.api.part;

import java.util.List;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.NameSuggestions;

/// A part is not installed, or its bundle is stopped. A running job may wait for it to restart.
public final class PluginNotFoundException extends BadInputException {
  private static final long serialVersionUID = 1;

  /// Creates a message that names the part and lists the `installedNames` of its `role`.
  public PluginNotFoundException(String role, String name, List<String> installedNames) {
    super(
        "no %s named '%s' is installed; %s"
            .formatted(role, name, NameSuggestions.formatSuggestions(name, installedNames)));
  }
}
