package org.lotuspick.recipe.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/// Distinguishes builds of a part, since local edits rarely change its bundle version.
final class BundleChecksum {
  private BundleChecksum() {}

  /// The bundle's name, version and class checksum; outside an OSGi container, the class name.
  static String computeRevision(Object part) {
    Bundle bundle = FrameworkUtil.getBundle(part.getClass());
    if (bundle == null) {
      return part.getClass().getName();
    }
    List<URL> classFiles = Collections.list(bundle.findEntries("/", "*.class", true));
    classFiles.sort(Comparator.comparing(URL::getPath));
    CRC32 checksum = new CRC32();
    for (URL classFile : classFiles) {
      try (InputStream input = classFile.openStream()) {
        checksum.update(input.readAllBytes());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return "%s %s %08x"
        .formatted(bundle.getSymbolicName(), bundle.getVersion(), checksum.getValue());
  }
}
