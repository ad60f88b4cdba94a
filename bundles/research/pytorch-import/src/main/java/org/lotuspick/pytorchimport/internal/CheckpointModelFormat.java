package org.lotuspick.pytorchimport.internal;

import java.nio.file.Path;
import org.lotuspick.api.part.Part;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFormat;
import org.lotuspick.pytorchimport.PyTorchImporter;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Converts a checkpoint in memory, so that a command needs no `import` first.
@Component
@Part(name = "pt", summary = "PyTorch checkpoints of stock YOLO models")
public final class CheckpointModelFormat implements ModelFormat {
  private final PyTorchImporter importer;

  @Activate
  public CheckpointModelFormat(@Reference PyTorchImporter importer) {
    this.importer = importer;
  }

  @Override
  public Model readModel(Path file) {
    return importer.convertCheckpoint(file);
  }
}
