package org.lotuspick.formats.internal.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Set;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.data.ClassNames;
import tools.jackson.core.io.NumberInput;

/// Reads the text files of a dataset.
public final class TextFileReader {
  /// The maximum file size, enough for about a million vertices.
  public static final int MAX_MEBIBYTES = 32;

  /// The maximum nesting depth of JSON and XML; no tool's files exceed ten levels.
  public static final int MAX_NESTING = 64;

  private TextFileReader() {}

  /// Reads `file` in `encoding`, unless a byte order mark overrides it.
  public static String read(Path file, Charset encoding) {
    try (InputStream in = open(file, MAX_MEBIBYTES)) {
      return decodeStream(in, encoding, CodingErrorAction.REPORT).readAllAsString();
    } catch (CharacterCodingException e) {
      throw new BadInputException(file + ": the text " + describeEncodingMismatch(encoding), e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// The end of an error message for text that cannot be decoded as `encoding`.
  static String describeEncodingMismatch(Charset encoding) {
    return "is not %s; specify the files' encoding, as in --encoding %s"
        .formatted(encoding, encoding.equals(StandardCharsets.UTF_8) ? "gbk" : "utf-8");
  }

  /// Creates a reader for `encoding`, unless a byte order mark overrides it.
  static Reader decodeStream(InputStream bytes, Charset encoding, CodingErrorAction onError)
      throws IOException {
    PushbackInputStream in = new PushbackInputStream(bytes, 3);
    byte[] header = in.readNBytes(3);
    String headerHex = HexFormat.of().formatHex(header);
    Charset charset = StandardCharsets.UTF_8;
    if (!headerHex.equals("efbbbf")) {
      in.unread(header);
      charset = headerHex.matches("(fffe|feff).*") ? StandardCharsets.UTF_16 : encoding;
    }
    return new InputStreamReader(
        in, charset.newDecoder().onMalformedInput(onError).onUnmappableCharacter(onError));
  }

  /// Opens `file`, or throws if it is larger than `maxMebibytes`.
  public static InputStream open(Path file, int maxMebibytes) throws IOException {
    if (Files.size(file) > (long) maxMebibytes << 20) {
      throw new FileFormatException(
          "past the limit of %d MiB for such a file".formatted(maxMebibytes));
    }
    return Files.newInputStream(file);
  }

  /// Parses a number in any locale: label files do not group digits, so a comma is a decimal point.
  public static double parseNumber(String token) {
    String normalizedToken = token.replace(',', '.');
    if (!NumberInput.looksLikeValidNumber(normalizedToken)) {
      throw new BadInputException("'%s' is not a number".formatted(abbreviateText(token)));
    }
    return NumberInput.parseDouble(normalizedToken, true);
  }

  /// Truncates `text` to 60 characters and masks control characters, for a one-line message.
  public static String abbreviateText(String text) {
    return (text.length() > 60 ? text.substring(0, 60) + "..." : text)
        .replaceAll("\\p{Cntrl}", "?");
  }

  /// Whether `flag` is 1, true or yes.
  public static boolean isTruthy(String flag) {
    return Set.of("1", "1.0", "true", "yes").contains(ClassNames.toKey(flag));
  }
}
