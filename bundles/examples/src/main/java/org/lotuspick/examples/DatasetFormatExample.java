package org.lotuspick.examples;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Scanner;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Box;
import org.osgi.service.component.annotations.Component;

/// A directory with `boxes.list`, which has one space-separated line per object: the image name,
/// width and height, then the class name and box coordinates.
@Component
@Part(name = "example", summary = "A boxes.list file, with a line for each object")
public final class DatasetFormatExample implements DatasetFormat, DatasetWriter {
  private static final String LIST_FILE_NAME = "boxes.list";

  private record ImageInfo(String name, int width, int height) {}

  @Override
  public boolean recognises(Path path) {
    return Files.isRegularFile(path.resolve(LIST_FILE_NAME));
  }

  @Override
  public Dataset read(Path path, Progress progress) {
    Path file = path.resolve(LIST_FILE_NAME);
    DatasetBuilder builder = new DatasetBuilder(path);
    Map<ImageInfo, List<DatasetBuilder.Entry>> entriesByImage = new LinkedHashMap<>();
    int lineNumber = 1;
    try (Scanner scanner = new Scanner(file, StandardCharsets.UTF_8).useLocale(Locale.ROOT)) {
      for (; scanner.hasNext(); lineNumber++) {
        ImageInfo image = new ImageInfo(scanner.next(), scanner.nextInt(), scanner.nextInt());
        int classIndex = builder.classIndex(scanner.next(), file);
        Box box =
            new Box(
                scanner.nextDouble(),
                scanner.nextDouble(),
                scanner.nextDouble(),
                scanner.nextDouble());
        entriesByImage
            .computeIfAbsent(image, _ -> new ArrayList<>())
            .add(new DatasetBuilder.Entry(new Label(classIndex, box, null), file, lineNumber));
      }
    } catch (NoSuchElementException e) {
      throw new BadInputException(
          "%s:%s: expected IMAGE WIDTH HEIGHT CLASS X1 Y1 X2 Y2".formatted(file, lineNumber), e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
    entriesByImage.forEach((image, entries) ->
        builder.add(
            Dataset.ALL, path.resolve(image.name()), image.width(), image.height(), entries));
    return builder.build();
  }

  /// For a read-only format, omit this method and the following ones.
  @Override
  public Optional<DatasetWriter> writer() {
    return Optional.of(this);
  }

  @Override
  public String photoFolder(String split) {
    return "photos";
  }

  @Override
  public void write(Dataset dataset, DatasetOutput output) {
    StringBuilder lines = new StringBuilder();
    for (Example example : dataset.split(Dataset.ALL)) {
      example.ignored().forEach(_ -> output.lose("crowds and difficult objects, skipped"));
      for (Label label : example.labels()) {
        if (label.region() != null) {
          output.lose("outlines, written as their boxes");
        }
        Box box = label.box();
        lines.append(
            "%s %s %s %s %s %s %s %s\n"
                .formatted(
                    output.folder().relativize(example.image()),
                    example.width(),
                    example.height(),
                    dataset.classes().get(label.classIndex()),
                    box.x1(),
                    box.y1(),
                    box.x2(),
                    box.y2()));
      }
    }
    output.write(output.folder().resolve(LIST_FILE_NAME), lines.toString());
  }
}
