package org.lotuspick.shell;

import org.osgi.annotation.versioning.ConsumerType;

/// A result with a custom text format. Other records print as `key: value` lines, and lists of
/// records as a [TextTable].
@ConsumerType
public interface Printable {
  /// Returns the formatted text, without a trailing newline.
  String text();
}
