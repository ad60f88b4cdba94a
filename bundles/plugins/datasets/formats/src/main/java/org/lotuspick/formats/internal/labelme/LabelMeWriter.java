package org.lotuspick.formats.internal.labelme;

import java.util.List;
import java.util.Map;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.PerImageAnnotationDataset;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import tools.jackson.core.JsonGenerator;

/// Writes one file next to each image. Masks become polygons, which all LabelMe versions can edit.
final class LabelMeWriter implements DatasetWriter {
  /// LabelMe warns if a file's major version differs from its own.
  private static final String VERSION = "5.5.0";

  @Override
  public String photoFolder(String split) {
    return split.equals(Dataset.ALL) ? "" : split;
  }

  @Override
  public void write(Dataset dataset, DatasetOutput output) {
    for (Example example : dataset.split(Dataset.ALL)) {
      output.write(
          DirectoryScanner.replaceExtension(example.image(), LabelMeFormat.EXTENSION),
          StreamingJsonReader.createObjectWriter(
              true, json -> writeExample(example, dataset.classes(), json)));
    }
    PerImageAnnotationDataset.writeClasses(dataset, output);
  }

  private static void writeExample(Example example, List<String> classNames, JsonGenerator json) {
    json.writeStringProperty("version", VERSION);
    json.writePOJOProperty("flags", Map.of());
    json.writeArrayPropertyStart("shapes");
    int groupCount = 0;
    for (Label label : example.marks()) {
      Box box = label.box();
      List<double[]> polygons =
          label.region() == null
              ? List.of(new double[] {box.x1(), box.y1(), box.x2(), box.y2()})
              : label.region().toPolygons();
      boolean isVoid = label.kind() == Label.Kind.VOID;
      Integer groupId = polygons.size() > 1 ? groupCount++ : null;
      for (double[] xy : polygons) {
        json.writeStartObject();
        json.writeStringProperty(
            "label", isVoid ? LabelMeFormat.VOID_CLASS_NAME : classNames.get(label.classIndex()));
        json.writeArrayPropertyStart("points");
        for (int i = 0; i < xy.length; i += 2) {
          json.writeArray(xy, i, 2);
        }
        json.writeEndArray();
        json.writePOJOProperty("group_id", groupId);
        json.writeStringProperty("description", "");
        json.writeStringProperty("shape_type", label.region() == null ? "rectangle" : "polygon");
        json.writePOJOProperty("flags", createFlags(label.kind()));
        json.writeNullProperty("mask");
        json.writeEndObject();
      }
    }
    json.writeEndArray();
    json.writeStringProperty("imagePath", String.valueOf(example.image().getFileName()));
    json.writeNullProperty("imageData");
    json.writeNumberProperty("imageHeight", example.height());
    json.writeNumberProperty("imageWidth", example.width());
  }

  private static Map<String, Boolean> createFlags(Label.Kind kind) {
    return switch (kind) {
      case OBJECT, VOID -> Map.of();
      case DIFFICULT -> Map.of("difficult", true);
      case CROWD -> Map.of("crowd", true);
    };
  }
}
