package org.lotuspick.model;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;
import org.lotuspick.support.io.FormatVersion;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/// A zip archive of JSON documents and one set of tensors, tagged with a format and its version.
public final class TensorArchive {
  private static final String FORMAT_ENTRY_NAME = "format.json";
  private static final int MAX_JSON_BYTES = 64 << 20;
  private static final int MAX_TENSOR_BYTES = 2000 << 20;

  /// The file type, and the version of its layout.
  public record Format(String kind, int version) {}

  /// Reads a value from an open archive.
  @FunctionalInterface
  public interface ContentReader<T> {
    T readFrom(TensorArchive archive) throws IOException;
  }

  /// An op is serialized under its record's simple name; a file cannot name any other class.
  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
  private interface OpTypeMixin {}

  private static final JsonMapper JSON =
      JsonMapper.builder()
          .addMixIn(Op.class, OpTypeMixin.class)
          .registerSubtypes(Op.class.getPermittedSubclasses())
          .enable(
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .build();

  private final ZipFile zip;

  private TensorArchive(ZipFile zip) {
    this.zip = zip;
  }

  /// The output is deterministic: the same content always gives the same bytes.
  public static void write(
      Path file,
      Format format,
      Map<String, Object> documents,
      String tensorEntryName,
      Map<String, HostTensor> tensors) {
    write(file, format, documents, Map.of(tensorEntryName, Safetensors.encode(tensors)));
  }

  /// The same with arbitrary binary entries, which are not compressed.
  static void write(
      Path file, Format format, Map<String, Object> documents, Map<String, byte[]> binaryEntries) {
    Map<String, Object> allDocuments = new TreeMap<>(documents);
    allDocuments.put(FORMAT_ENTRY_NAME, format);
    AtomicFile.write(
        file,
        out -> {
          try (ZipOutputStream zip = new ZipOutputStream(out)) {
            for (Map.Entry<String, Object> document : allDocuments.entrySet()) {
              writeEntry(zip, document.getKey(), JSON.writeValueAsBytes(document.getValue()));
            }
            // Weights barely compress, and deflating them would take longer than a short epoch.
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, byte[]> binaryEntry : new TreeMap<>(binaryEntries).entrySet()) {
              writeEntry(zip, binaryEntry.getKey(), binaryEntry.getValue());
            }
          }
        });
  }

  public static <T> T read(Path file, Format expectedFormat, ContentReader<T> reader) {
    if (Files.isDirectory(file)) {
      throw new BadInputException(
          "%s: a directory, not a %s file".formatted(file, expectedFormat.kind()));
    }
    try (ZipFile zip = new ZipFile(file.toFile())) {
      TensorArchive archive = new TensorArchive(zip);
      Format format = archive.readJson(FORMAT_ENTRY_NAME, Format.class);
      if (!format.kind().equals(expectedFormat.kind())) {
        throw new BadInputException(
            "%s: a %s, not a %s".formatted(file, format.kind(), expectedFormat.kind()));
      }
      FormatVersion.requireSupportedVersion(
          file + ": " + format.kind(), format.version(), expectedFormat.version());
      return reader.readFrom(archive);
    } catch (ZipException
        | java.io.EOFException
        | JacksonException
        | IllegalArgumentException
        | IndexOutOfBoundsException e) {
      String causeMessage = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new BadInputException(
          "%s: not a LotusPick %s, or corrupt (%s)"
              .formatted(file, expectedFormat.kind(), causeMessage),
          e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  public <T> T readJson(String entryName, Class<T> type) throws IOException {
    return JSON.readValue(ZipEntries.readEntry(zip, entryName, MAX_JSON_BYTES), type);
  }

  public Map<String, HostTensor> readTensors(String entryName) throws IOException {
    return Safetensors.decode(ZipEntries.readEntry(zip, entryName, MAX_TENSOR_BYTES));
  }

  /// Reads an optional entry.
  Optional<byte[]> findBytes(String entryName) throws IOException {
    return zip.getEntry(entryName) == null
        ? Optional.empty()
        : Optional.of(ZipEntries.readEntry(zip, entryName, MAX_TENSOR_BYTES));
  }

  private static void writeEntry(ZipOutputStream zip, String entryName, byte[] bytes)
      throws IOException {
    ZipEntry entry = new ZipEntry(entryName);
    entry.setTimeLocal(java.time.LocalDateTime.of(2000, 1, 1, 0, 0));
    zip.putNextEntry(entry);
    zip.write(bytes);
  }
}
