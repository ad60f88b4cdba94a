package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelComplexity;
import org.lotuspick.model.ModelFile;
import org.lotuspick.pytorchimport.PyTorchImporter;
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
    name = "import",
    summary = "Convert a YOLOv5, YOLOv8, YOLO11 or YOLO26 checkpoint into a model",
    example = "import yolov5n.pt --out yolov5n.lotus")
public final class ImportCommand implements Command {
  private final PyTorchImporter importer;

  @Parameters(
      paramLabel = "FILE.pt",
      description = "A detection or segmentation checkpoint of YOLOv5 6 or 7.")
  private Path checkpointFile = Path.of("");

  @Option(
      names = "--out",
      paramLabel = "MODEL",
      required = true,
      description = "The .lotus file to write.")
  private Path outputFile = Path.of("");

  @Activate
  public ImportCommand(@Reference PyTorchImporter importer) {
    this.importer = importer;
  }

  /// The summary of the imported model.
  ///
  /// @param classes the number of classes
  public record ImportResult(String model, String recipe, int classes, long parameters) {}

  @Override
  public ImportResult run(Invocation invocation) {
    Output.requireAbsent(outputFile);
    Model model = importer.convertCheckpoint(checkpointFile);
    ModelFile.writeModel(outputFile, model);
    return new ImportResult(
        outputFile.toString(),
        model.metadata().name(),
        model.metadata().classes().size(),
        ModelComplexity.of(model.graph(), model.metadata().size()).parameterCount());
  }
}
