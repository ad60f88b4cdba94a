package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.evaluation.EvaluationMetrics.AggregateMetrics;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFile;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.quantization.Quantizer;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.support.io.Output;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "quantize",
    summary = "Quantize a model to int8 for speed, and show its accuracy before and after",
    example = "quantize runs/first/best.lotus --data images --out fast.lotus")
public final class QuantizeCommand implements Command {
  private final ModelLoader modelLoader;
  private final DatasetLoader datasetLoader;
  private final Quantizer quantizer;

  @Parameters(paramLabel = "MODEL", description = "The .lotus or .pt file to quantize.")
  private Path modelFile = Path.of("");

  @Option(
      names = "--data",
      paramLabel = "PATH",
      required = true,
      description = "Labeled images that are representative of deployment.")
  private Path datasetPath = Path.of("");

  @Option(
      names = "--out",
      paramLabel = "MODEL",
      required = true,
      description = "The .lotus file to write.")
  private Path outputFile = Path.of("");

  @Option(
      names = "--tolerance",
      paramLabel = "LOSS",
      description =
          "Maximum mAP50 drop; above it, more layers stay in floating point. Default: ${DEFAULT-VALUE}.")
  private double tolerance = 0.01;

  @Activate
  public QuantizeCommand(
      @Reference ModelLoader modelLoader,
      @Reference DatasetLoader datasetLoader,
      @Reference Quantizer quantizer) {
    this.modelLoader = modelLoader;
    this.datasetLoader = datasetLoader;
    this.quantizer = quantizer;
  }

  /// The summary of the quantized model.
  ///
  /// @param images the number of evaluated images
  /// @param int8Share the fraction of the network's multiplications that run in int8
  public record QuantizeResult(
      String model, int images, double int8Share, List<String> keptWide, List<Accuracy> accuracy) {}

  /// One metric, in fp32 and after quantization.
  public record Accuracy(String score, double before, double after) {}

  @Override
  public QuantizeResult run(Invocation invocation) {
    if (!(tolerance >= 0 && tolerance <= 1)) {
      throw new BadInputException("--tolerance must be from 0 to 1, not " + tolerance);
    }
    Output.requireAbsent(outputFile);
    Model originalModel = modelLoader.loadGraphModel(modelFile);
    Dataset dataset =
        datasetLoader.openForModel(
            datasetPath, originalModel.metadata().recipe(), invocation.progress());
    Quantizer.QuantizationResult result =
        quantizer.quantize(originalModel, dataset, tolerance, invocation.progress());
    // Quantizing takes minutes, in which another command may have written the file.
    Output.requireAbsent(outputFile);
    ModelFile.writeModel(outputFile, result.model());
    return new QuantizeResult(
        outputFile.toString(),
        result.int8Metrics().images(),
        result.int8Fraction(),
        result.unquantizedLayers(),
        Stream.concat(
                compareMetrics("box", result.fp32Metrics().box(), result.int8Metrics().box()),
                compareMetrics("mask", result.fp32Metrics().mask(), result.int8Metrics().mask()))
            .toList());
  }

  private static Stream<Accuracy> compareMetrics(
      String iouType, @Nullable AggregateMetrics fp32, @Nullable AggregateMetrics int8) {
    return fp32 == null || int8 == null
        ? Stream.empty()
        : Stream.of(
            new Accuracy(iouType + " mAP50", fp32.map50(), int8.map50()),
            new Accuracy(iouType + " mAP", fp32.map(), int8.map()));
  }
}
