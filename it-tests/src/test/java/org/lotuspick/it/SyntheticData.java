package org.lotuspick.it;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;

/// Small synthetic images: a red square (the pod) on a green bar (its stalk).
public final class SyntheticData {
  public static final int IMAGE_SIZE = 64;

  private SyntheticData() {}

  public static Sample createSample(long seed) {
    RandomGenerator random = new SplittableRandom(seed);
    int x = random.nextInt(4, 36);
    int y = random.nextInt(2, 16);
    int podSize = random.nextInt(16, 24);
    List<Box> boxes =
        List.of(
            new Box(x, y, x + podSize, y + podSize),
            new Box(x + 6, y + podSize, x + 12, y + podSize + 20));
    Image image = Image.filled(IMAGE_SIZE, IMAGE_SIZE, 60);
    List<Label> labels = new ArrayList<>();
    for (Box box : boxes) {
      Label label = Label.of(labels.size(), Region.of(box));
      label
          .region()
          .toMask(IMAGE_SIZE, IMAGE_SIZE)
          .forEachRun((row, x1, x2) ->
              IntStream.range(x1, x2)
                  .forEach(column ->
                      image.rgb()[3 * (row * IMAGE_SIZE + column) + label.classIndex()] =
                          (byte) 230));
      labels.add(label);
    }
    return new Sample(image, labels);
  }

  /// Writes a YOLO dataset without splits.
  public static Path writeDataset(Path directory, int imageCount) {
    for (int i = 0; i < imageCount; i++) {
      Sample sample = createSample(i);
      ImageCodec.write(directory.resolve("images/" + i + ".png"), sample.image());
      AtomicFile.write(
          directory.resolve("labels/" + i + ".txt"),
          sample.labels().stream()
              .map(SyntheticData::formatLabelRow)
              .collect(Collectors.joining()));
    }
    AtomicFile.write(
        directory.resolve("data.yaml"), "train: images\nval: images\nnames: [pod, stalk]\n");
    return directory;
  }

  private static String formatLabelRow(Label label) {
    Box box = label.box();
    return DoubleStream.of(
            box.x1(), box.y1(), box.x2(), box.y1(), box.x2(), box.y2(), box.x1(), box.y2())
        .mapToObj(coordinate -> String.valueOf(coordinate / IMAGE_SIZE))
        .collect(Collectors.joining(" ", label.classIndex() + " ", "\n"));
  }
}
