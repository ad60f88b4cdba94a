package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.onnxexport.OnnxExporter;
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
    name = "export",
    summary = "Write a model as an ONNX file",
    example = "export runs/first/best.lotus --format onnx --out pods.onnx")
public final class ExportCommand implements Command {
  private static final Pattern INPUT_SIZE_PATTERN =
      Pattern.compile("([1-9]\\d{0,3})(?:[xX]([1-9]\\d{0,3}))?");

  private final ModelLoader modelLoader;
  private final OnnxExporter exporter;

  @Parameters(paramLabel = "MODEL", description = "A .lotus or .pt file.")
  private Path modelFile = Path.of("");

  @Option(names = "--format", paramLabel = "NAME", description = "onnx, the default.")
  private String format = "onnx";

  @Option(names = "--out", paramLabel = "FILE", required = true, description = "The file to write.")
  private Path outputFile = Path.of("");

  @Option(
      names = "--fixed",
      paramLabel = "WxH",
      description =
          "Fix this input size and batch size 1, as runtimes that compute everything in fp16 require. Default: dynamic.")
  private @Nullable String fixedSize;

  @Option(
      names = "--layout",
      paramLabel = "NAME",
      description =
          "The outputs and metadata: ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
  private OnnxExporter.Layout layout = OnnxExporter.Layout.LOTUS;

  @Option(
      names = "--fp16",
      description = "Store and run the convolutions in fp16. The input and outputs stay fp32.")
  private boolean usesFp16;

  @Activate
  public ExportCommand(@Reference ModelLoader modelLoader, @Reference OnnxExporter exporter) {
    this.modelLoader = modelLoader;
    this.exporter = exporter;
  }

  /// The summary of the exported file.
  public record ExportResult(
      String file, String format, List<String> classes, int size, long bytes) {}

  @Override
  public ExportResult run(Invocation invocation) {
    if (!format.equalsIgnoreCase("onnx")) {
      throw BadInputException.unknown("format", format, List.of("onnx"));
    }
    Output.requireAbsent(outputFile);
    Model model = modelLoader.loadGraphModel(modelFile);
    byte[] bytes =
        exporter.exportModel(
            model, fixedSize == null ? null : parseInputSize(fixedSize), layout, usesFp16);
    AtomicFile.write(outputFile, stream -> stream.write(bytes));
    Model.ModelMetadata metadata = model.metadata();
    if (metadata.readTileSize() > 0) {
      invocation
          .progress()
          .note(
              "the model was trained on tiles of %d pixels; the caller of the ONNX model must tile its input"
                  .formatted(metadata.readTileSize()));
    }
    return new ExportResult(
        outputFile.toString(), "onnx", metadata.classes(), metadata.size(), bytes.length);
  }

  private static InputSize parseInputSize(String text) {
    Matcher matcher = INPUT_SIZE_PATTERN.matcher(text);
    if (!matcher.matches()) {
      throw new BadInputException(
          "--fixed must be a width and a height such as 640x384, not '%s'".formatted(text));
    }
    return new InputSize(
        Integer.parseInt(matcher.group(1)),
        Integer.parseInt(Objects.requireNonNullElse(matcher.group(2), matcher.group(1))));
  }
}
