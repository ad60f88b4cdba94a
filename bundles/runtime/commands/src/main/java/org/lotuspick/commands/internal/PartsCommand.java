package org.lotuspick.commands.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.part.PluginRegistry.PluginInfo;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(name = "parts", summary = "List the installed plug-ins", example = "parts attention")
public final class PartsCommand implements Command {
  private final PluginRegistry registry;

  @Parameters(paramLabel = "ROLE", arity = "0..1", description = "List only this role.")
  private @Nullable String role;

  @Activate
  public PartsCommand(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public List<PluginInfo> run(Invocation invocation) {
    List<PluginInfo> installedParts = registry.listParts();
    if (role == null) {
      return installedParts;
    }
    List<PluginInfo> matchingParts =
        installedParts.stream().filter(part -> part.role().equalsIgnoreCase(role)).toList();
    if (matchingParts.isEmpty()) {
      throw BadInputException.unknown(
          "role", role, installedParts.stream().map(PluginInfo::role).toList());
    }
    return matchingParts;
  }
}
