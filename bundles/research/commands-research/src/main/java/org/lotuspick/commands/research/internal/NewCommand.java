package org.lotuspick.commands.research.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.contract.PluginProjectGenerator;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "new",
    summary = "Write the Maven project of a new plug-in",
    example = "new attention my-gate")
public final class NewCommand implements Command {
  private final PluginRegistry registry;
  private final Path pluginsDirectory;

  @Parameters(index = "0", paramLabel = "ROLE", description = "As 'parts' lists them.")
  private String role = "";

  @Parameters(index = "1", paramLabel = "NAME", description = "The part's name.")
  private String name = "";

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "The project directory; by default NAME, in the working directory or next to the checkout.")
  private @Nullable Path outputDirectory;

  @Activate
  public NewCommand(BundleContext context, @Reference PluginRegistry registry) {
    this.registry = registry;
    pluginsDirectory = Path.of(context.getProperty("lotus.plugins"));
  }

  /// The project directory, the source file to edit, and the build instructions.
  public record ScaffoldResult(String project, String edit, String build) {}

  @Override
  public ScaffoldResult run(Invocation invocation) throws IOException {
    List<String> roles =
        registry.listParts().stream().map(PluginRegistry.PluginInfo::role).toList();
    if (!roles.contains(role)) {
      throw BadInputException.unknown("role", role, roles);
    }
    Path projectDirectory =
        outputDirectory != null
            ? outputDirectory
            : findDefaultParentDirectory(invocation).resolve(name);
    Path sourceFile =
        new PluginProjectGenerator(invocation.home(), pluginsDirectory)
            .writeProject(role, name, projectDirectory);
    return new ScaffoldResult(
        projectDirectory.toString(),
        sourceFile.toString(),
        "run 'mvn package' in the project: it checks the part and installs it");
  }

  /// Avoids the source checkout, in which the distribution is under `features/research/target`.
  private static Path findDefaultParentDirectory(Invocation invocation) {
    Path checkoutRoot = invocation.home().resolve("../../../..").normalize();
    Path workingDirectory = invocation.folder().toAbsolutePath();
    return Files.exists(checkoutRoot.resolve("launch/lotus"))
            && workingDirectory.startsWith(checkoutRoot)
        ? checkoutRoot.resolve("..").normalize()
        : workingDirectory;
  }
}
