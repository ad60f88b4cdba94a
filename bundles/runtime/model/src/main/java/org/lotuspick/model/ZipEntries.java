package org.lotuspick.model;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/// Reads zip entries up to a size limit, and verifies their CRC, which [ZipFile] does not.
public final class ZipEntries {
  private ZipEntries() {}

  public static byte[] readEntry(ZipFile zip, String entryName, int maxBytes) throws IOException {
    ZipEntry entry = zip.getEntry(entryName);
    if (entry == null) {
      throw new ZipException("missing zip entry " + entryName);
    }
    if (entry.getSize() > maxBytes) {
      throw new ZipException("%s exceeds the limit of %s MB".formatted(entryName, maxBytes >> 20));
    }
    try (InputStream in = zip.getInputStream(entry)) {
      byte[] bytes = in.readNBytes((int) entry.getSize());
      CRC32 checksum = new CRC32();
      checksum.update(bytes);
      if (checksum.getValue() != entry.getCrc()) {
        throw new ZipException(entryName + " has a checksum mismatch");
      }
      return bytes;
    }
  }
}
