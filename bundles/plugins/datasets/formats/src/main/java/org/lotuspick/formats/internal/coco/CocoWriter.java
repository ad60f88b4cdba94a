package org.lotuspick.formats.internal.coco;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import org.lotuspick.support.geometry.CocoRle;
import tools.jackson.core.JsonGenerator;

/// Writes Roboflow's layout: a directory per split, with its images and `_annotations.coco.json`.
final class CocoWriter implements DatasetWriter {
  @Override
  public boolean hasLabelFilePerImage() {
    return false;
  }

  @Override
  public String photoFolder(String split) {
    return split.equals(Dataset.ALL) ? "" : split;
  }

  @Override
  public void write(Dataset dataset, DatasetOutput output) {
    for (var entry : dataset.splits().entrySet()) {
      String split = entry.getKey();
      Path directory = output.folder().resolve(photoFolder(split));

      Consumer<JsonGenerator> propertyWriter =
          json -> {
            json.writePOJOProperty("info", Map.of("description", split));
            json.writePOJOProperty("licenses", List.of());
            writeCategories(dataset.classes(), json);
            writeImages(entry.getValue(), directory, json);
            writeAnnotations(entry.getValue(), output, json);
          };
      output.write(
          directory.resolve("_annotations.coco.json"),
          StreamingJsonReader.createObjectWriter(false, propertyWriter));
    }
  }

  private static void writeCategories(List<String> classNames, JsonGenerator json) {
    json.writeArrayPropertyStart("categories");
    for (int i = 0; i < classNames.size(); i++) {
      json.writeStartObject();
      json.writeNumberProperty("id", i + 1);
      json.writeStringProperty("name", classNames.get(i));
      json.writeStringProperty("supercategory", "");
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writeImages(List<Example> examples, Path directory, JsonGenerator json) {
    json.writeArrayPropertyStart("images");
    for (int i = 0; i < examples.size(); i++) {
      json.writeStartObject();
      json.writeNumberProperty("id", i + 1);
      json.writeStringProperty(
          "file_name", DirectoryScanner.getRelativePath(directory, examples.get(i).image()));
      json.writeNumberProperty("width", examples.get(i).width());
      json.writeNumberProperty("height", examples.get(i).height());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writeAnnotations(
      List<Example> examples, DatasetOutput output, JsonGenerator json) {
    json.writeArrayPropertyStart("annotations");
    int annotationId = 0;
    for (int i = 0; i < examples.size(); i++) {
      for (Label label : examples.get(i).marks()) {
        if (label.kind() == Label.Kind.VOID) {
          output.lose("void regions, skipped");
          continue;
        }
        Box box = label.box();
        json.writeStartObject();
        json.writeNumberProperty("id", ++annotationId);
        json.writeNumberProperty("image_id", i + 1);
        json.writeNumberProperty("category_id", label.classIndex() + 1);
        json.writePOJOProperty(
            "bbox", new double[] {box.x1(), box.y1(), box.width(), box.height()});
        writeSegmentation(label, examples.get(i), json);
        json.writeNumberProperty("iscrowd", label.kind() == Label.Kind.CROWD ? 1 : 0);
        if (label.kind() != Label.Kind.OBJECT) {
          json.writePOJOProperty(
              "attributes",
              Map.of(label.kind() == Label.Kind.CROWD ? "is_crowd" : "difficult", true));
        }
        json.writeEndObject();
      }
    }
    json.writeEndArray();
  }

  /// Keeps polygons, and writes raster masks as RLE: uncompressed for a crowd, else compressed.
  private static void writeSegmentation(Label label, Example example, JsonGenerator json) {
    Region region = label.region();
    if (region == null) {
      json.writeNumberProperty("area", label.box().area());
      json.writePOJOProperty("segmentation", List.of());
      return;
    }
    Mask mask = region.toMask(example.width(), example.height());
    json.writeNumberProperty("area", mask.computeArea());
    if (!region.isTraced()) {
      json.writePOJOProperty("segmentation", region.toPolygons());
      return;
    }
    long[] runLengths = CocoRle.encode(mask, example.width(), example.height());
    json.writeObjectPropertyStart("segmentation");
    json.writePOJOProperty("size", List.of(example.height(), example.width()));
    json.writePOJOProperty(
        "counts",
        label.kind() == Label.Kind.CROWD ? runLengths : CocoRle.formatRunLengths(runLengths));
    json.writeEndObject();
  }
}
