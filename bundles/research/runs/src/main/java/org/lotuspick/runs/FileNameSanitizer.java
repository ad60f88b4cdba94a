package org.lotuspick.runs;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.zip.CRC32;

/// Converts user-supplied names to safe file names.
public final class FileNameSanitizer {
  private static final int MAX_LENGTH = 60;

  private FileNameSanitizer() {}

  /// Returns lowercase letters, digits and dashes, plus a checksum if the conversion is lossy.
  public static String sanitizeName(String name) {
    String slug = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    slug = slug.substring(0, Math.min(slug.length(), MAX_LENGTH)).replaceAll("^-|-$", "");
    if (slug.equals(name) && !slug.isEmpty()) {
      return slug;
    }
    CRC32 checksum = new CRC32();
    checksum.update(name.getBytes(StandardCharsets.UTF_8));
    return "%s%s%06x".formatted(slug, slug.isEmpty() ? "" : "-", checksum.getValue() >> 8);
  }
}
