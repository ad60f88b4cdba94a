package org.lotuspick.support.io;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Device;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/// A JSON file type that holds one record, tagged with `kind` and the `version` of its schema.
public record VersionedJsonFile<T>(String kind, int version, Class<T> type) {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .addMixIn(Device.class, DeviceStringMixin.class)
          .enable(
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .build();

  private abstract static class DeviceStringMixin {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    @SuppressWarnings("unused") // Jackson applies its annotation to the constructor of Device.
    DeviceStringMixin(String name) {}

    @JsonValue
    @SuppressWarnings("unused")
    abstract String name();
  }

  public void write(Path file, T content) {
    var root = JSON.createObjectNode().put("kind", kind).put("version", version);
    AtomicFile.write(file, JSON.writeValueAsString(root.putPOJO(kind, content)) + "\n");
  }

  public T read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      JsonNode root = JSON.readTree(in);
      if (!root.path(kind).isObject()) {
        throw new BadInputException("%s: not a LotusPick %s".formatted(file, kind));
      }
      int fileVersion = root.required("version").intValue();
      FormatVersion.requireSupportedVersion(file + ": " + kind, fileVersion, version);
      ObjectReader reader = JSON.readerFor(type);
      if (fileVersion < version) {
        // A key that a later version added is null.
        reader = reader.without(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);
      }
      return reader.readValue(root.path(kind));
    } catch (JacksonException e) {
      throw new BadInputException(
          "%s: not a LotusPick %s, or corrupt (%s)".formatted(file, kind, e.getOriginalMessage()),
          e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// Empty if there is no such file.
  public Optional<T> readIfPresent(Path file) {
    return Files.exists(file) ? Optional.of(read(file)) : Optional.empty();
  }
}
