package org.lotuspick.commands.internal;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.pipeline.PipelineService;
import org.lotuspick.pipeline.PipelineStatus;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "robot swap",
    summary = "Change the running robot's model or strategy between two frames",
    example = "robot swap --strategy paper")
public final class RobotSwapCommand implements Command {
  record SwapResult(Path model, String strategy) {}

  private final PipelineService pipeline;

  @Option(
      names = "--model",
      paramLabel = "MODEL",
      description =
          "A .lotus, .pt or .onnx file. If it fails to load, the current model stays active.")
  private @Nullable Path modelFile;

  @Option(names = "--strategy", paramLabel = "NAME", description = "A localization strategy.")
  private @Nullable String strategyName;

  @Activate
  public RobotSwapCommand(@Reference PipelineService pipeline) {
    this.pipeline = pipeline;
  }

  @Override
  public SwapResult run(Invocation invocation) {
    if (modelFile == null && strategyName == null) {
      throw new BadInputException("robot swap: specify --model, --strategy or both");
    }
    PipelineStatus status = pipeline.swapModelOrStrategy(modelFile, strategyName);
    return new SwapResult(status.model(), status.strategy());
  }
}
