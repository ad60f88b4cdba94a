package org.lotuspick.commands.research.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.part.PluginRegistry.PluginInfo;
import org.lotuspick.contract.ContractTestRunner;
import org.lotuspick.contract.ContractTestRunner.ContractTestResult;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "check",
    summary = "Run the contract tests of installed parts",
    example = "check attention se")
public final class CheckCommand implements Command {
  private final PluginRegistry registry;
  private final ContractTestRunner testRunner;

  @Parameters(index = "0", paramLabel = "ROLE", arity = "0..1", description = "Only this role.")
  private @Nullable String role;

  @Parameters(index = "1", paramLabel = "NAME", arity = "0..1", description = "Only this part.")
  private @Nullable String name;

  @Activate
  public CheckCommand(
      @Reference PluginRegistry registry, @Reference ContractTestRunner testRunner) {
    this.registry = registry;
    this.testRunner = testRunner;
  }

  @Override
  public List<ContractTestResult> run(Invocation invocation) throws IOException {
    List<PluginInfo> roleParts = filterParts(registry.listParts(), "role", role, PluginInfo::role);
    List<PluginInfo> selectedParts =
        filterParts(roleParts, String.valueOf(role), name, PluginInfo::name);
    List<ContractTestResult> results = new ArrayList<>();
    for (PluginInfo part : selectedParts) {
      results.add(testRunner.checkPart(part.role(), part.name()));
      invocation.progress().advance("check", results.size(), selectedParts.size(), part.name());
    }
    List<String> violations =
        results.stream()
            .filter(result -> !result.passed())
            .map(result -> "%s '%s': %s".formatted(result.role(), result.name(), result.breach()))
            .toList();
    if (!violations.isEmpty()) {
      throw new BadInputException(String.join("; ", violations));
    }
    return results;
  }

  private static List<PluginInfo> filterParts(
      List<PluginInfo> entries,
      String fieldName,
      @Nullable String expectedValue,
      Function<PluginInfo, String> fieldGetter) {
    List<PluginInfo> matchingEntries =
        entries.stream()
            .filter(part -> expectedValue == null || fieldGetter.apply(part).equals(expectedValue))
            .toList();
    if (expectedValue != null && matchingEntries.isEmpty()) {
      throw BadInputException.unknown(
          fieldName, expectedValue, entries.stream().map(fieldGetter).toList());
    }
    return matchingEntries;
  }
}
