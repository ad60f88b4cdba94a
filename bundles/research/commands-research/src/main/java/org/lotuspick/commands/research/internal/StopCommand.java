package org.lotuspick.commands.research.internal;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.training.JobManager;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Parameters;

/// Shadows Gogo's `stop` command, so it stops a bundle if the argument matches no job.
@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "stop",
    summary = "Stop a job with a checkpoint, or stop a bundle",
    example = "stop 1")
public final class StopCommand implements Command {
  private final JobManager jobManager;
  private final BundleContext context;

  @Parameters(
      paramLabel = "JOB|BUNDLE",
      description = "A job ID or run directory; otherwise a bundle ID or symbolic name.")
  private String jobOrBundle = "";

  @Activate
  public StopCommand(BundleContext context, @Reference JobManager jobManager) {
    this.context = context;
    this.jobManager = jobManager;
  }

  @Override
  public JobManager.@Nullable JobStatus run(Invocation invocation)
      throws InterruptedException, BundleException {
    if (jobManager.hasJob(jobOrBundle)) {
      return jobManager.stopJob(jobOrBundle);
    }
    Stream.of(context.getBundles())
        .filter(this::matchesBundle)
        .findFirst()
        .orElseThrow(() ->
            new BadInputException(
                "stop: no job or bundle '%s'; 'jobs' and 'lb' list them".formatted(jobOrBundle)))
        .stop();
    return null;
  }

  private boolean matchesBundle(Bundle bundle) {
    return jobOrBundle.equals(String.valueOf(bundle.getBundleId()))
        || jobOrBundle.equals(bundle.getSymbolicName());
  }
}
