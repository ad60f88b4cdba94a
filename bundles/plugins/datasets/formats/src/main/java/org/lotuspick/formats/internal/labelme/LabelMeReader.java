package org.lotuspick.formats.internal.labelme;

import static org.lotuspick.formats.internal.files.JsonValues.toText;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Label;
import org.lotuspick.formats.internal.files.AnnotationGrouper;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.AnnotationParseException;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.ImageAnnotations;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;
import org.lotuspick.formats.internal.files.JsonValues;
import org.lotuspick.formats.internal.files.PerImageAnnotationDataset;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Reads a LabelMe file of any version, and those of tools that copy the format.
final class LabelMeReader implements PerImageAnnotationDataset.AnnotationReader {
  private final Path root;
  private final AnnotationImporter importer;
  private @Nullable Path temporaryDirectory;

  LabelMeReader(Path root, AnnotationImporter importer) {
    this.root = root;
    this.importer = importer;
  }

  @Override
  public Optional<ImageAnnotations> read(Path file) {
    AnnotationGrouper grouper = new AnnotationGrouper();
    ObjectNode properties = StreamingJsonReader.MAPPER.createObjectNode();
    StreamingJsonReader.read(
        file,
        importer.encoding,
        (key, value) -> {
          switch (key) {
            case "imagePath", "imageWidth", "imageHeight" -> properties.set(key, value.readTree());
            case "shapes" -> {
              properties.putNull(key);
              value.forEachItem((shape, line) ->
                  importer.runAndReportErrors(
                      file, line, () -> addShape(shape, file, line, grouper)));
            }
            default -> {}
          }
        });
    String imagePath = toText(properties.path("imagePath"));
    ImageSize size = JsonValues.parseSize(properties, "imageWidth", "imageHeight");
    return properties.has("shapes")
        ? Optional.of(new ImageAnnotations(file, 0, imagePath, size, grouper.mergeGroups()))
        : Optional.empty();
  }

  /// Extracts `imageData` to a temporary directory that mirrors the dataset and is deleted on exit.
  @Override
  public Optional<Path> extractEmbeddedImage(Path file) {
    String[] imageData = {""};
    StreamingJsonReader.read(
        file,
        importer.encoding,
        (key, value) ->
            imageData[0] = key.equals("imageData") ? toText(value.readTree()) : imageData[0]);
    if (imageData[0].isEmpty()) {
      return Optional.empty();
    }
    try {
      byte[] bytes = Base64.getMimeDecoder().decode(imageData[0]);
      if (temporaryDirectory == null) {
        temporaryDirectory = Files.createTempDirectory("lotuspick-");
      }
      Path extractedPath = temporaryDirectory;
      Path image =
          DirectoryScanner.replaceExtension(
              file, imageData[0].startsWith("iVBOR") ? ".png" : ".jpg");
      for (Path segment : DirectoryScanner.getDirectory(root).relativize(image)) {
        Files.createDirectories(extractedPath).toFile().deleteOnExit();
        extractedPath = extractedPath.resolve(segment);
      }
      extractedPath.toFile().deleteOnExit();
      ImageCodec.readSize(Files.write(extractedPath, bytes));
      return Optional.of(extractedPath);
    } catch (BadInputException | IllegalArgumentException _) {
      String message = "the image is missing, and imageData is corrupt";
      importer.reportError(AnnotationParseException.ISSUE_KIND, file, 0, message);
      return Optional.empty();
    } catch (IOException e) {
      throw BadInputException.of(Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  private void addShape(JsonNode shape, Path file, int line, AnnotationGrouper grouper) {
    JsonNode name = shape.path("label");
    String className = name.isString() ? name.asString() : toText(name);
    Label label = LabelMeShapes.parseShape(shape);
    if (label == null) {
      importer.reportUnusedShape(file, line, className, LabelMeShapes.getShapeType(shape));
    } else if (className.strip().equals("_background_")) {
      String message = "_background_ is not a class, and is not subtracted from other shapes";
      importer.reportWarning("shapes of background skipped", file, line, message);
    } else {
      var annotation = new NamedAnnotation(className, label.as(readKind(className, shape)), line);
      grouper.addAnnotation(annotation, toText(shape.path("group_id")));
    }
  }

  private static Label.Kind readKind(String className, JsonNode shape) {
    Predicate<String> hasFlag =
        flag -> JsonValues.hasFlag(shape, flag) || JsonValues.hasFlag(shape.path("flags"), flag);
    if (className.strip().equals(LabelMeFormat.VOID_CLASS_NAME)) {
      return Label.Kind.VOID;
    }
    if (hasFlag.test("crowd") || hasFlag.test("iscrowd")) {
      return Label.Kind.CROWD;
    }
    return hasFlag.test("difficult") ? Label.Kind.DIFFICULT : Label.Kind.OBJECT;
  }
}
