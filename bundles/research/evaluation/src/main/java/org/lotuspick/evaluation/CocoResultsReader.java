package org.lotuspick.evaluation;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.vision.Box;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.support.geometry.CocoRle;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;

/// Streams detections in COCO results format, so that the memory use for a large file is bounded by
/// the size of its RLE masks.
final class CocoResultsReader {
  /// The sentinel image index for a file stem or ID that several images share.
  private static final int AMBIGUOUS = -1;

  private static final Pattern LEADING_ZEROS = Pattern.compile("^0+(?=\\d+$)");

  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).build();

  private final List<String> classes;
  private final List<Example> examples;
  private final Map<String, Integer> indexByStem = new HashMap<>();
  private final Map<Path, Dataset.Ids> cocoIds;
  private final Map<Long, Integer> indexByImageId = new HashMap<>();

  CocoResultsReader(List<String> classes, List<Example> examples, Map<Path, Dataset.Ids> cocoIds) {
    this.cocoIds = cocoIds;
    this.classes = classes;
    this.examples = examples;
    for (int i = 0; i < examples.size(); i++) {
      String stem = ImageCodec.getFileStem(examples.get(i).image());
      indexByStem.merge(stripLeadingZeros(stem), i, (_, _) -> AMBIGUOUS);
      Dataset.Ids datasetIds = cocoIds.get(examples.get(i).image());
      if (datasetIds != null) {
        indexByImageId.merge(datasetIds.photo(), i, (_, _) -> AMBIGUOUS);
      }
    }
  }

  /// Returns the detections of each example.
  List<List<ScoredDetection>> read(Path file) {
    List<List<ScoredDetection>> detections =
        Stream.<List<ScoredDetection>>generate(ArrayList::new).limit(examples.size()).toList();
    CategoryIdBaseDetector idBaseDetector = new CategoryIdBaseDetector(file, classes.size());
    visitEntries(
        file,
        entry -> {
          boolean usesDatasetIds = hasDatasetImageId(entry);
          if (!usesDatasetIds && entry.bbox.length > 0) {
            idBaseDetector.addEntry(
                entry, parseBox(entry.bbox), examples.get(findImageIndex(entry)));
          }
          return !usesDatasetIds && !idBaseDetector.isDetermined();
        });
    visitEntries(
        file,
        entry -> {
          int imageIndex = findImageIndex(entry);
          detections
              .get(imageIndex)
              .add(parseDetection(entry, examples.get(imageIndex), idBaseDetector.getFirstId()));
          return true;
        });
    return detections;
  }

  /// @param visitor returns whether to continue
  private static void visitEntries(Path file, Predicate<CocoEntry> visitor) {
    try (InputStream in = Files.newInputStream(file);
        JsonParser parser = JSON.createParser(ObjectReadContext.empty(), in)) {
      if (parser.nextToken() != JsonToken.START_ARRAY) {
        throw new BadInputException(file + ": COCO results are a JSON array of detections");
      }
      for (int entryNumber = 1; parser.nextToken() != JsonToken.END_ARRAY; entryNumber++) {
        CocoEntry entry = new CocoEntry(parser);
        try {
          if (!visitor.test(entry)) {
            return;
          }
        } catch (IllegalArgumentException e) {
          throw new BadInputException(
              "%s: detection %d: %s".formatted(file, entryNumber, e.getMessage()), e);
        }
      }
      if (parser.nextToken() != null) {
        throw new BadInputException(file + ": trailing content after the array of detections");
      }
    } catch (JacksonException e) {
      TokenStreamLocation location = e.getLocation();
      String line = location == null ? "" : ":" + location.getLineNr();
      throw new BadInputException(file + line + ": not valid JSON: " + e.getOriginalMessage(), e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// The image `000042.jpg` matches the `image_id` 42.
  private static String stripLeadingZeros(String name) {
    return name.startsWith("0") ? LEADING_ZEROS.matcher(name).replaceFirst("") : name;
  }

  private int findImageIndex(CocoEntry entry) {
    Object imageId = entry.imageId;
    if (imageId == null) {
      throw new IllegalArgumentException("image_id must be an image name or an integer ID");
    }
    Integer index =
        hasDatasetImageId(entry)
            ? indexByImageId.get(imageId)
            : indexByStem.get(stripLeadingZeros(imageId.toString()));
    if (index == null || index == AMBIGUOUS) {
      throw new IllegalArgumentException(
          "image_id %s matches %s of the %d evaluated images"
              .formatted(imageId, index == null ? "none" : "several", examples.size()));
    }
    return index;
  }

  private boolean hasDatasetImageId(CocoEntry entry) {
    if (!(entry.imageId instanceof Long numericId) || indexByImageId.isEmpty()) {
      return false;
    }
    return !entry.hasFileName
        || Objects.equals(indexByImageId.get(numericId), indexByStem.get(numericId.toString()));
  }

  private String resolveClassName(CocoEntry entry, Example example, int firstId) {
    double categoryId = requireFinite(entry.categoryId, "category_id");
    Dataset.Ids datasetIds = hasDatasetImageId(entry) ? cocoIds.get(example.image()) : null;
    if (categoryId != Math.rint(categoryId)) {
      throw new IllegalArgumentException("category_id " + categoryId + " is not an integer");
    }
    if (datasetIds != null) {
      String name = datasetIds.classes().get((long) categoryId);
      if (name == null) {
        throw new IllegalArgumentException(
            "category_id %d is not a category ID of the dataset".formatted((long) categoryId));
      }
      return name;
    }
    if (categoryId < firstId || categoryId >= classes.size() + firstId) {
      throw new IllegalArgumentException(
          "category_id %d is not one of the dataset's classes, %d to %d"
              .formatted((long) categoryId, firstId, classes.size() - 1 + firstId));
    }
    return classes.get((int) categoryId - firstId);
  }

  private ScoredDetection parseDetection(CocoEntry entry, Example example, int firstId) {
    String className = resolveClassName(entry, example, firstId);
    double score = requireFinite(entry.score, "score");
    if (score < 0 || score > 1) {
      throw new IllegalArgumentException("score " + score + " is outside 0 to 1");
    }
    IouGeometry mask =
        entry.hasSegmentation ? parseMask(entry, example.width(), example.height()) : null;
    Box box = mask != null && entry.bbox.length == 0 ? mask.getBounds() : parseBox(entry.bbox);
    return new ScoredDetection(className, score, box, mask);
  }

  private static Box parseBox(double[] bbox) {
    if (bbox.length != 4
        || !(bbox[2] >= 0 && bbox[3] >= 0)
        || !Double.isFinite(bbox[0] + bbox[1] + bbox[2] + bbox[3])) {
      throw new IllegalArgumentException("bbox must be four numbers: [x, y, width, height]");
    }
    return new Box(bbox[0], bbox[1], bbox[0] + bbox[2], bbox[1] + bbox[3]);
  }

  private static IouGeometry parseMask(CocoEntry entry, int width, int height) {
    if (!Arrays.equals(entry.maskSize, new double[] {height, width})) {
      throw new IllegalArgumentException(
          "segmentation must be an RLE mask of the image size [%d, %d]".formatted(height, width));
    }
    Supplier<long[]> runLengths = entry.runLengths;
    return IouGeometry.of(
        CocoRle.computeBounds(runLengths.get(), width, height),
        () -> CocoRle.decode(runLengths.get(), width, height));
  }

  private static double requireFinite(double value, String key) {
    if (!Double.isFinite(value)) {
      throw new IllegalArgumentException(key + " must be a number");
    }
    return value;
  }
}
