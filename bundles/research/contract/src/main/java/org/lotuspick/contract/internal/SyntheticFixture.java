package org.lotuspick.contract.internal;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;

/// A small image with one fruit on its stalk: the input of every contract test.
final class SyntheticFixture {
  static final int IMAGE_SIZE = 64;
  static final List<String> CLASSES = List.of("fruit", "stalk");

  private static final List<Box> BOXES = List.of(new Box(18, 4, 44, 26), new Box(28, 26, 34, 60));

  private SyntheticFixture() {}

  static Sample createSample() {
    Image image = Image.filled(IMAGE_SIZE, IMAGE_SIZE, 0);
    new Random(1).nextBytes(image.rgb());
    return new Sample(
        image, BOXES.stream().map(box -> Label.of(BOXES.indexOf(box), Region.of(box))).toList());
  }

  static Pair createPair() {
    IntFunction<Instance> instanceFactory =
        i ->
            new Instance(
                CLASSES.get(i),
                1,
                BOXES.get(i),
                Region.of(BOXES.get(i)).toMask(IMAGE_SIZE, IMAGE_SIZE));
    return new Pair(instanceFactory.apply(0), instanceFactory.apply(1));
  }

  /// Creates a uniform depth image; `depthMillimeters` 0 means invalid depth.
  static DepthImage createDepthImage(int depthMillimeters) {
    short[] values = new short[IMAGE_SIZE * IMAGE_SIZE];
    Arrays.fill(values, (short) depthMillimeters);
    return new DepthImage(
        new Intrinsics(IMAGE_SIZE, IMAGE_SIZE, 300, 300, IMAGE_SIZE / 2.0, IMAGE_SIZE / 2.0),
        0.001,
        values);
  }
}
