package org.lotuspick.model.internal;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.ModelFile;
import org.lotuspick.model.ModelFormat;
import org.lotuspick.model.ModelLoader;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Selects the format by the file's extension. A file with any other extension is a `.lotus` file.
@Component
public final class DefaultModelLoader implements ModelLoader {
  /// For the formats that a package may lack, the remedy.
  private static final Map<String, String> MISSING_FORMAT_HINTS =
      Map.of(
          "pt",
          "this package does not read PyTorch checkpoints; convert it with the research package: lotus import FILE.pt --out FILE.lotus",
          "onnx",
          "this package does not include ONNX Runtime; build it with -Ponnxruntime, as docs/robot.md describes");

  private final PluginRegistry registry;

  @Activate
  public DefaultModelLoader(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public boolean isModelFile(Path file) {
    String formatName = getFormatName(file);
    return formatName.equals("lotus")
        || MISSING_FORMAT_HINTS.containsKey(formatName)
        || isInstalled(formatName);
  }

  @Override
  public InferenceModel loadModel(Path file) {
    String formatName = getFormatName(file);
    if (isInstalled(formatName)) {
      return registry.withPart(ModelFormat.class, formatName, format -> format.readModel(file));
    }
    if (MISSING_FORMAT_HINTS.containsKey(formatName)) {
      throw new BadInputException(file + ": " + MISSING_FORMAT_HINTS.get(formatName));
    }
    return ModelFile.readModel(file);
  }

  private boolean isInstalled(String formatName) {
    return registry.listNames(ModelFormat.class).contains(formatName);
  }

  private static String getFormatName(Path file) {
    String path = file.toString().toLowerCase(Locale.ROOT);
    String extension = path.contains(".") ? path.substring(path.lastIndexOf('.') + 1) : "";
    return extension.equals("pth") ? "pt" : extension;
  }
}
