package org.lotuspick.commands.research.internal;

import java.util.List;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.training.JobManager;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(name = "jobs", summary = "Show the training jobs in the background", example = "jobs")
public final class JobsCommand implements Command {
  private final JobManager jobManager;

  @Option(names = "--wait", description = "First wait until all jobs have ended.")
  private boolean waitForCompletion;

  @Activate
  public JobsCommand(@Reference JobManager jobManager) {
    this.jobManager = jobManager;
  }

  @Override
  public List<JobManager.JobStatus> run(Invocation invocation) throws InterruptedException {
    if (waitForCompletion) {
      jobManager.awaitAllJobs();
    }
    return jobManager.listJobs();
  }
}
