package org.lotuspick.formats.internal.voc;

import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleFunction;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.PerImageAnnotationDataset;

/// Writes the VOC benchmark's directories: `JPEGImages`, `Annotations` and `ImageSets/Main`.
@SuppressWarnings("InlineFormatString") // The templates read best as whole documents.
final class VocWriter implements DatasetWriter {
  private static final String IMAGE_DIRECTORY = "JPEGImages";

  private static final String ANNOTATION_TEMPLATE =
      """
      <annotation>
        <folder>%s</folder>
        <filename>%s</filename>
        <size>
          <width>%s</width>
          <height>%s</height>
          <depth>3</depth>
        </size>
        <segmented>0</segmented>
      %s</annotation>
      """;

  private static final String OBJECT_TEMPLATE =
      """
        <object>
          <name>%s</name>
          <pose>Unspecified</pose>
          <truncated>%s</truncated>
          <difficult>%s</difficult>
          <bndbox>
            <xmin>%s</xmin>
            <ymin>%s</ymin>
            <xmax>%s</xmax>
            <ymax>%s</ymax>
          </bndbox>
        </object>
      """;

  @Override
  public String photoFolder(String split) {
    return IMAGE_DIRECTORY;
  }

  @Override
  public void write(Dataset dataset, DatasetOutput output) {
    Path imageDirectory = output.folder().resolve(IMAGE_DIRECTORY);
    for (Example example : dataset.split(Dataset.ALL)) {
      Path file = DirectoryScanner.replaceExtension(example.image(), VocFormat.EXTENSION);
      if (file.startsWith(imageDirectory)) {
        file = output.folder().resolve("Annotations").resolve(imageDirectory.relativize(file));
      }
      output.write(file, formatAnnotation(example, dataset.classes(), output));
    }
    if (output.isFresh()) {
      for (var split : dataset.splits().entrySet()) {
        StringBuilder imageIds = new StringBuilder();
        for (Example example : split.getValue()) {
          Path stem = DirectoryScanner.replaceExtension(example.image(), "");
          imageIds.append(DirectoryScanner.getRelativePath(imageDirectory, stem)).append('\n');
        }
        String name = split.getKey().equals(Dataset.ALL) ? "default" : split.getKey();
        output.write(output.folder().resolve("ImageSets/Main", name + ".txt"), imageIds.toString());
      }
    }
    PerImageAnnotationDataset.writeClasses(dataset, output);
  }

  private static String formatAnnotation(
      Example example, List<String> classNames, DatasetOutput output) {
    StringBuilder objectsXml = new StringBuilder();
    for (Label label : example.marks()) {
      if (label.kind() == Label.Kind.CROWD || label.kind() == Label.Kind.VOID) {
        output.lose("crowds and void regions, skipped");
        continue;
      }
      if (label.region() != null) {
        output.lose("outlines, written as their boxes");
      }
      Box box = label.box();
      boolean isTruncated =
          Math.min(box.x1(), box.y1()) <= 0
              || box.x2() >= example.width()
              || box.y2() >= example.height();
      // Many readers accept only integers, but rounding must not produce an empty box.
      boolean canRound =
          Math.round(box.x1()) < Math.round(box.x2())
              && Math.round(box.y1()) < Math.round(box.y2());
      DoubleFunction<String> formatCoordinate =
          value -> canRound ? Long.toString(Math.round(value)) : Double.toString(value);
      objectsXml.append(
          OBJECT_TEMPLATE.formatted(
              escapeXml(classNames.get(label.classIndex())),
              isTruncated ? 1 : 0,
              label.kind() == Label.Kind.DIFFICULT ? 1 : 0,
              formatCoordinate.apply(box.x1()),
              formatCoordinate.apply(box.y1()),
              formatCoordinate.apply(box.x2()),
              formatCoordinate.apply(box.y2())));
    }
    return ANNOTATION_TEMPLATE.formatted(
        escapeXml(String.valueOf(DirectoryScanner.getDirectory(example.image()).getFileName())),
        escapeXml(String.valueOf(example.image().getFileName())),
        example.width(),
        example.height(),
        objectsXml);
  }

  private static String escapeXml(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
