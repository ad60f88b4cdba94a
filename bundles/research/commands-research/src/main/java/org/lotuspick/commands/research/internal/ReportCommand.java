package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lotuspick.report.ReportWriter;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "report",
    summary = "Write a page, tables and charts for a run, an evaluation or a study",
    example = "report runs/first")
public final class ReportCommand implements Command {
  @Parameters(paramLabel = "DIR", description = "The --out of train, eval or study.")
  private Path resultsDirectory = Path.of("");

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The output directory; by default the input directory.")
  private @Nullable Path outputDirectory;

  @Override
  public ReportSummary run(Invocation invocation) {
    return new ReportSummary(
        ReportWriter.write(
            resultsDirectory, outputDirectory == null ? resultsDirectory : outputDirectory));
  }
}
