package org.lotuspick.support.io;

import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.Options;

/// The rejection of files that a later release wrote.
public final class FormatVersion {
  private FormatVersion() {}

  /// Throws a [BadInputException] if `version` exceeds `supportedVersion`.
  ///
  /// @param formatName starts the message, such as `recipe` or `a.yaml: recipe`
  public static void requireSupportedVersion(String formatName, int version, int supportedVersion) {
    if (version > supportedVersion) {
      throw new BadInputException(
          "%s format %s needs a newer LotusPick; this one reads up to %s"
              .formatted(formatName, version, supportedVersion));
    }
  }

  /// The same for the optional `version` key of `options`.
  public static void requireSupportedVersion(
      String formatName, Options options, int supportedVersion) {
    requireSupportedVersion(
        formatName, options.integer("version", supportedVersion), supportedVersion);
  }
}
