package org.lotuspick.support.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.FileFormatException;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.resolver.ScalarResolver;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/// Parses YAML into maps, lists and scalars, with one-line error messages.
public final class YamlParser {
  private static final int MAX_CHARACTERS = 64 << 10;
  private static final LoadSettings SETTINGS =
      LoadSettings.builder()
          .setSchema(new LeadingZeroStringSchema())
          .setCodePointLimit(MAX_CHARACTERS)
          .setMaxAliasesForCollections(0)
          .build();

  private YamlParser() {}

  /// Parses `file`, whose root must be a map.
  ///
  /// @param notMapMessage the error message if the root is not a map
  public static Map<?, ?> parseFile(Path file, String notMapMessage) {
    try (InputStream in = Files.newInputStream(file)) {
      if (Files.size(file) > 4 * MAX_CHARACTERS) {
        throw new FileFormatException(
            "exceeds the limit of %d characters".formatted(MAX_CHARACTERS));
      }
      // Text copied from a web page has no-break spaces, which YAML does not treat as whitespace.
      String text = new YamlUnicodeReader(in).readAllAsString().replace('\u00A0', ' ');
      if (parseDocument(text, file.toString()) instanceof Map<?, ?> map) {
        return map;
      }
      throw new BadInputException(file + ": " + notMapMessage);
    } catch (CharacterCodingException e) {
      throw new BadInputException(file + ": not UTF-8 text", e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// Parses `text`, a value from the command line.
  ///
  /// @param sourceName the prefix of error messages
  public static @Nullable Object parseValue(String text, String sourceName) {
    if (text.isBlank()) {
      throw new BadInputException(sourceName + ": the value is missing");
    }
    // A pattern such as *.down would be parsed as an alias.
    return text.startsWith("*") ? text : parseDocument(text, sourceName);
  }

  private static @Nullable Object parseDocument(String text, String sourceName) {
    try {
      return new Load(SETTINGS).loadFromString(text);
    } catch (MarkedYamlEngineException e) {
      String lineSuffix = e.getProblemMark().map(mark -> ":" + (mark.getLine() + 1)).orElse("");
      throw new BadInputException("%s%s: %s".formatted(sourceName, lineSuffix, e.getProblem()), e);
    } catch (YamlEngineException e) {
      throw new BadInputException("%s: %s".formatted(sourceName, e.getMessage()), e);
    } catch (StackOverflowError e) {
      throw new BadInputException(sourceName + ": nested too deeply", e);
    }
  }

  /// YAML's core schema would parse the class name `01` as the integer 1.
  private static final class LeadingZeroStringSchema extends CoreSchema {
    private static final Pattern LEADING_ZERO_PATTERN = Pattern.compile("0\\d+");

    @Override
    public ScalarResolver getScalarResolver() {
      ScalarResolver defaultResolver = super.getScalarResolver();
      return (text, isPlainScalar) ->
          LEADING_ZERO_PATTERN.matcher(text).matches()
              ? Tag.STR
              : defaultResolver.resolve(text, isPlainScalar);
    }
  }
}
