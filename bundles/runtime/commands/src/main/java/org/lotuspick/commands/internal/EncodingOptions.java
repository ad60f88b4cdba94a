package org.lotuspick.commands.internal;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import picocli.CommandLine.Option;

/// The command-line option for the encoding of existing label files.
final class EncodingOptions {
  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The text encoding of existing label files, such as gbk. Default: utf-8.")
  private @Nullable Charset encoding;

  /// Returns the encoding, which only applies together with the flag `flagName`.
  Charset resolveEncoding(boolean hasFlag, String flagName) {
    if (encoding != null && !hasFlag) {
      throw new BadInputException("--encoding needs " + flagName);
    }
    return encoding == null ? StandardCharsets.UTF_8 : encoding;
  }
}
