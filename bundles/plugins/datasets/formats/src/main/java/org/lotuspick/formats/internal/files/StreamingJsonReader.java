package org.lotuspick.formats.internal.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.AtomicFile;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Streams a JSON object property by property, so only the requested values are in memory.
public final class StreamingJsonReader extends JsonParserDelegate {
  /// Twice the token count of a LabelMe polygon with the maximum vertex count.
  private static final int MAX_TOKENS = 8_000_000;

  private static final int MAX_MEBIBYTES = 2048;
  private static final int MAX_STRING_LENGTH = 256 << 20;

  public static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(TextFileReader.MAX_NESTING)
                          .maxStringLength(MAX_STRING_LENGTH)
                          .build())
                  // Python writes NaN, which invalidates one label and not the whole file.
                  .enable(
                      JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
                      JsonReadFeature.ALLOW_TRAILING_COMMA,
                      JsonReadFeature.ALLOW_JAVA_COMMENTS)
                  .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                  .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                  .build())
          .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private int tokenCount;

  private StreamingJsonReader(JsonParser parser) {
    super(parser);
  }

  /// Visits the properties of the root object. A value that `visitor` does not consume is skipped.
  ///
  /// @throws AnnotationParseException if the file is not a valid JSON object
  public static void read(
      Path file, Charset encoding, BiConsumer<String, StreamingJsonReader> visitor) {
    BiPredicate<String, StreamingJsonReader> visitAll =
        (key, value) -> {
          visitor.accept(key, value);
          return false;
        };
    parse(file, encoding, json -> json.findProperty(file, visitAll));
  }

  /// Tests each key of the root object, with the parser at its value, until `predicate` matches.
  private boolean findProperty(Path file, BiPredicate<String, StreamingJsonReader> predicate) {
    if (nextToken() != JsonToken.START_OBJECT) {
      throw new AnnotationParseException(file, 1, "not a JSON object");
    }
    while (nextToken() == JsonToken.PROPERTY_NAME) {
      String key = currentName();
      nextToken();
      if (predicate.test(key, this)) {
        return true;
      }
      skipChildren();
      tokenCount = 0;
    }
    requireEnd(file, "object");
    return false;
  }

  /// Visits the items of the root array, each with its line number.
  ///
  /// @throws AnnotationParseException if the file is not a valid JSON array
  public static void readArray(Path file, Charset encoding, ObjIntConsumer<JsonNode> visitor) {
    parse(
        file,
        encoding,
        json -> {
          if (json.nextToken() != JsonToken.START_ARRAY) {
            throw new AnnotationParseException(file, 1, "not a JSON array");
          }
          json.forEachItem(visitor);
          json.requireEnd(file, "array");
          return true;
        });
  }

  /// Whether the root is an array whose first item is an object that `predicate` matches.
  ///
  /// @throws AnnotationParseException if the JSON is invalid up to the end of that item
  public static boolean matchesFirstItem(Path file, Predicate<JsonNode> predicate) {
    return parse(
        file,
        StandardCharsets.UTF_8,
        json ->
            json.nextToken() == JsonToken.START_ARRAY
                && json.nextToken() == JsonToken.START_OBJECT
                && predicate.test(json.readTree()));
  }

  private void requireEnd(Path file, String rootType) {
    if (nextToken() != null) {
      throw new AnnotationParseException(
          file, getLineNumber(), "trailing content after the JSON " + rootType);
    }
  }

  /// Older LabelMe on Windows writes the system code page. Undecodable bytes are mostly in an
  /// outdated path, so they are replaced here and rejected only in a class name.
  private static boolean parse(Path file, Charset encoding, Predicate<StreamingJsonReader> action) {
    try (InputStream in = TextFileReader.open(file, MAX_MEBIBYTES);
        Reader text = TextFileReader.decodeStream(in, encoding, CodingErrorAction.REPLACE);
        var json = new StreamingJsonReader(MAPPER.createParser(text))) {
      return action.test(json);
    } catch (StreamConstraintsException e) {
      throw new AnnotationParseException(
          file, 0, "exceeds a limit: " + e.getOriginalMessage().replaceAll(", from `.*`", ""));
    } catch (JacksonException e) {
      int line = e.getLocation() == null ? 0 : Math.max(0, e.getLocation().getLineNr());
      String message = e.getOriginalMessage().replaceAll("(?s) \\((for|start marker).*|\\R.*", "");
      throw new AnnotationParseException(file, line, "not valid JSON: " + message);
    } catch (IOException e) {
      throw AnnotationParseException.of(file, e);
    }
  }

  /// Whether the root object has an array named `expectedKey`. Parsing stops at that property.
  ///
  /// @param parseErrorFallback supplies the result if parsing fails before that property
  public static boolean hasArrayProperty(
      Path file, String expectedKey, Predicate<Path> parseErrorFallback) {
    BiPredicate<String, StreamingJsonReader> isArray =
        (key, value) -> key.equals(expectedKey) && value.isExpectedStartArrayToken();
    try {
      return parse(file, StandardCharsets.UTF_8, json -> json.findProperty(file, isArray));
    } catch (AnnotationParseException _) {
      return parseErrorFallback.test(file);
    }
  }

  /// Reads the current value as a tree.
  public JsonNode readTree() {
    tokenCount = 0;
    return currentToken() == JsonToken.VALUE_NULL ? MAPPER.nullNode() : MAPPER.readTree(this);
  }

  /// Visits the items of the current array, each with its line number.
  public void forEachItem(ObjIntConsumer<JsonNode> visitor) {
    if (isExpectedStartArrayToken()) {
      while (nextToken() != JsonToken.END_ARRAY) {
        int line = getLineNumber();
        visitor.accept(readTree(), line);
      }
    }
  }

  @Override
  public @Nullable JsonToken nextToken() {
    if (++tokenCount > MAX_TOKENS) {
      throw new StreamConstraintsException("a label has more than a million vertices or runs");
    }
    return super.nextToken();
  }

  /// Creates a content writer for a root object whose properties `propertyWriter` generates.
  public static AtomicFile.Content createObjectWriter(
      boolean indented, Consumer<JsonGenerator> propertyWriter) {
    return out -> {
      try (JsonGenerator json =
          (indented ? MAPPER.writerWithDefaultPrettyPrinter() : MAPPER.writer())
              .createGenerator(out)) {
        json.writeStartObject();
        propertyWriter.accept(json);
        json.writeEndObject();
      }
    };
  }

  private int getLineNumber() {
    return currentTokenLocation().getLineNr();
  }
}
