package org.lotuspick.api.data;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;

/// Normalization and comparison of class names.
public final class ClassNames {
  private ClassNames() {}

  /// Returns a key that is equal for names that differ only in case, surrounding whitespace or
  /// Unicode form (NFKC), such as full-width letters and decomposed accents.
  public static String toKey(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
  }

  /// Converts `name` to NFC, replaces no-break spaces and strips surrounding whitespace.
  public static String normalizeName(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC).replace('\u00A0', ' ').strip();
  }

  /// The index of `name` in `classes`, compared by [#toKey]; -1 if absent.
  public static int findIndex(List<String> classes, String name) {
    return classes.stream().map(ClassNames::toKey).toList().indexOf(toKey(name));
  }
}
