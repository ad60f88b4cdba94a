package org.lotuspick.commands.internal;

import org.lotuspick.pipeline.PipelineService;
import org.lotuspick.pipeline.PipelineStatus;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "robot status",
    summary = "Show frame rate, latency, dropped frames, camera and sinks",
    example = "robot status --json")
public final class RobotStatusCommand implements Command {
  private final PipelineService pipeline;

  @Activate
  public RobotStatusCommand(@Reference PipelineService pipeline) {
    this.pipeline = pipeline;
  }

  @Override
  public PipelineStatus run(Invocation invocation) {
    return pipeline.getStatus();
  }
}
