package org.lotuspick.commands.research.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.training.JobManager;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "swap",
    summary = "Change a part or a setting of a running job",
    example = "swap 1 attention=ca")
public final class SwapCommand implements Command {
  private final JobManager jobManager;

  @Parameters(index = "0", paramLabel = "JOB", description = "The job ID or run directory.")
  private String jobId = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "KEY=VALUE",
      description = "Keys of the recipe, as for --set.")
  private List<String> settings = new ArrayList<>();

  @Activate
  public SwapCommand(@Reference JobManager jobManager) {
    this.jobManager = jobManager;
  }

  @Override
  public JobManager.HotSwapResult run(Invocation invocation) {
    return jobManager.swapRecipe(jobId, settings);
  }
}
