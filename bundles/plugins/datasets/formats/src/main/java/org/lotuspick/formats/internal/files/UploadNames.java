package org.lotuspick.formats.internal.files;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.lotuspick.api.data.ClassNames;

/// Reverses Label Studio's file renaming. An upload gets a prefix such as `1a2b3c4d-` and loses its
/// punctuation; an export adds a prefix such as `1a2b3c4d__`, and percent-encodes the name.
public final class UploadNames {
  private static final Pattern PREFIX = Pattern.compile("^\\p{XDigit}{8}(-|__)");
  private static final Pattern PUNCTUATION = Pattern.compile("(?U)[^-\\w.]");

  private UploadNames() {}

  /// A lookup key that is equal for an original name and its sanitized form.
  public static String toKey(String name) {
    return PUNCTUATION.matcher(ClassNames.toKey(name).replace(' ', '_')).replaceAll("");
  }

  /// The candidate keys of the original of `exportedName`, longest first.
  public static List<String> listOriginalKeys(String exportedName) {
    String decodedName = decodeUrl(exportedName);
    return Stream.iterate(decodedName, name -> PREFIX.matcher(name).replaceFirst(""))
        .limit(3)
        .filter(name -> !name.equals(exportedName))
        .map(UploadNames::toKey)
        .distinct()
        .toList();
  }

  /// The error for uploads that differ only in their prefixes.
  public static String describeAmbiguity(Path labelFile, Path image) {
    return "%s: several uploads or images have the name of %s, so their labels are ambiguous; use the images of Label Studio's export"
        .formatted(labelFile, image);
  }

  /// Decodes percent escapes. Returns `text` unchanged if it has an invalid escape.
  public static String decodeUrl(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException _) {
      return text;
    }
  }
}
