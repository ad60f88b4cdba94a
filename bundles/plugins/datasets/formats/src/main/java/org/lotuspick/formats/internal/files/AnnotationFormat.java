package org.lotuspick.formats.internal.files;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;

/// A format whose label files are text in any encoding. Subclasses repeat `implements
/// DatasetFormat`, since a component provides only the interfaces that its own class lists.
public abstract class AnnotationFormat implements DatasetFormat {
  @Override
  public final Dataset read(Path path, Progress progress) {
    return read(path, StandardCharsets.UTF_8, progress);
  }

  @Override
  public final Dataset read(Path path, Charset encoding, Progress progress) {
    return read(new AnnotationImporter(path, encoding, progress));
  }

  protected abstract Dataset read(AnnotationImporter importer);
}
