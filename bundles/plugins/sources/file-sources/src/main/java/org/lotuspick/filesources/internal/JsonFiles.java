package org.lotuspick.filesources.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.json.JsonMapper;

/// Reads and writes the JSON files of an RGB-D directory.
final class JsonFiles {
  static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  // Users edit these files manually, and Python writes NaN, which is parsed so that
                  // the validation error can name its key.
                  .enable(
                      JsonReadFeature.ALLOW_JAVA_COMMENTS,
                      JsonReadFeature.ALLOW_TRAILING_COMMA,
                      JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxDocumentLength(64L << 20).build())
                  .build())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private JsonFiles() {}

  /// Applies `reader` to the JSON object in `file`. Errors, unknown keys included, name the file.
  static <T> T readObject(Path file, Function<Options, T> reader) {
    Object json;
    try (InputStream in = Files.newInputStream(file)) {
      json = MAPPER.readValue(in, Object.class);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    } catch (JacksonException e) {
      String line = e.getLocation() == null ? "" : ":" + Math.max(1, e.getLocation().getLineNr());
      throw new BadInputException(file + line + ": " + e.getOriginalMessage(), e);
    }
    try {
      return readObject("", json, reader);
    } catch (BadInputException e) {
      throw e.withLocation(file);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(file + ": " + e.getMessage(), e);
    }
  }

  /// Applies `reader` to each object in the list under `key`; null if the key is absent.
  static <T> @Nullable List<T> readList(Options parent, String key, Function<Options, T> reader) {
    return switch (parent.value(key).orElse(null)) {
      case null -> null;
      case List<?> items ->
          IntStream.range(0, items.size())
              .mapToObj(i -> readObject(key + "[" + i + "]", items.get(i), reader))
              .toList();
      default -> throw parent.invalid(key, "a list");
    };
  }

  /// Reads exactly `expectedCount` numbers under `key`.
  static List<Double> readNumbers(Options section, String key, int expectedCount) {
    if (section.value(key).isEmpty()) {
      throw new BadInputException(key + " is missing");
    }
    List<Double> numbers = section.numbers(key, List.of());
    if (numbers.size() != expectedCount) {
      throw section.invalid(key, expectedCount == 1 ? "a number" : expectedCount + " numbers");
    }
    return numbers;
  }

  /// Returns a vector for each three values.
  static List<Vector3> toVectors(List<Double> numbers) {
    return numbers.stream()
        .gather(Gatherers.windowFixed(3))
        .map(xyz -> new Vector3(xyz.get(0), xyz.get(1), xyz.get(2)))
        .toList();
  }

  private static <T> T readObject(
      String keyPath, @Nullable Object json, Function<Options, T> reader) {
    if (!(json instanceof Map<?, ?> map)) {
      throw new BadInputException((keyPath + " must be a JSON object").strip());
    }
    Map<String, Object> values = new LinkedHashMap<>();
    map.forEach((key, value) -> values.put(String.valueOf(key), value));
    Options options = new Options(keyPath, values);
    T result = reader.apply(options);
    options.rejectUnknown();
    return result;
  }
}
