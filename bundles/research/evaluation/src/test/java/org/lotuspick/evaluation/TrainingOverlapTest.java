package org.lotuspick.evaluation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageFingerprint;
import org.lotuspick.imaging.Warps;
import org.lotuspick.model.TrainingImages;

class TrainingOverlapTest {
  private static final int IMAGE_COUNT = 4;

  @TempDir Path directory;

  /// A 640 x 480 crop of a smooth random image, `offset` pixels from its left edge.
  private static Image createFrame(int seed, int offset) {
    Image noiseImage = Image.filled(40, 30, 0);
    new Random(seed).nextBytes(noiseImage.rgb());
    return Warps.placeOnCanvas(Warps.resize(noiseImage, 660, 480), -offset, 0, 640, 480);
  }

  private List<Example> writeFrames(String fileSuffix, int offset, UnaryOperator<Image> transform) {
    return IntStream.range(0, IMAGE_COUNT)
        .mapToObj(
            seed -> writeExample(seed + fileSuffix, transform.apply(createFrame(seed, offset))))
        .toList();
  }

  private Example writeExample(String fileName, Image image) {
    ImageCodec.write(directory.resolve(fileName), image);
    return new Example(directory.resolve(fileName), image.width(), image.height(), List.of());
  }

  private static TrainingImages recordImages(
      TrainingImages inheritedImages, List<Example> examples) {
    return TrainingOverlap.recordImages(inheritedImages, examples, Progress.SILENT);
  }

  private static TrainingOverlap measureOverlap(
      TrainingImages trainingImages, List<Example> examples) {
    return TrainingOverlap.measure(trainingImages, examples, Progress.SILENT);
  }

  private static Image rotateImage(Image image) {
    Image rotatedImage = Image.filled(/* width= */ image.height(), /* height= */ image.width(), 0);
    for (int index = 0; index < image.rgb().length / 3; index++) {
      int x = image.height() - 1 - index / image.width();
      int y = index % image.width();
      System.arraycopy(
          image.rgb(), 3 * index, rotatedImage.rgb(), 3 * (y * rotatedImage.width() + x), 3);
    }
    return rotatedImage;
  }

  private static Image addObject(Image image) {
    Warps.paste(Image.filled(20, 20, 255), image, 290, 220);
    return image;
  }

  @Test
  void countsDuplicatesButNotAdjacentFrames() {
    TrainingImages trainingImages =
        recordImages(TrainingImages.NONE, writeFrames(".png", 0, image -> image));

    assertThat(
            List.of(
                writeFrames("-resaved.jpg", 0, image -> image),
                writeFrames("-scaled.jpg", 0, image -> Warps.resize(image, 416, 416)),
                writeFrames("-rotated.jpg", 0, TrainingOverlapTest::rotateImage)))
        .extracting(examples -> measureOverlap(trainingImages, examples))
        .containsOnly(new TrainingOverlap(IMAGE_COUNT, true));
    assertThat(
            List.of(
                writeFrames("-panned.jpg", 2, image -> image),
                writeFrames("-changed.jpg", 0, TrainingOverlapTest::addObject)))
        .extracting(examples -> measureOverlap(trainingImages, examples))
        .containsOnly(new TrainingOverlap(0, true));
  }

  @Test
  void reportsUnknownOrLowerBoundForUnrecordedTrainingImages() {
    List<Example> examples = writeFrames(".jpg", 0, image -> image);
    assertThat(measureOverlap(TrainingImages.UNKNOWN, examples).formatDescription())
        .contains("unknown");

    TrainingImages firstRunImages = recordImages(TrainingImages.UNKNOWN, examples.subList(0, 2));
    TrainingImages secondRunImages = recordImages(firstRunImages, examples.subList(1, 3));
    assertThat(secondRunImages.fingerprints()).hasSize(3);
    assertThat(measureOverlap(secondRunImages, examples)).isEqualTo(new TrainingOverlap(3, false));
  }

  /// Stored models depend on this definition.
  @Test
  void computesFingerprintAsWalshProjectionsOfLumaGrid() {
    Image image = Image.filled(320, 160, 128);
    Warps.paste(Image.filled(30, 10, 228), image, 20, 0);
    // Cells 1 and 2 are 100 and 50 above 128, and have the permuted indices 2 and 8.
    ByteBuffer expected = ByteBuffer.allocate(TrainingImages.FINGERPRINT_BYTES);
    for (int k = 0; k < 32; k++) {
      expected.putShort((short) (((k & 2) == 0 ? 100 : -100) + ((k & 8) == 0 ? 50 : -50)));
    }

    assertThat(
            ImageFingerprint.readOrientations(writeExample("a.png", image).image())
                .getFirst()
                .toBytes())
        .isEqualTo(expected.array());
  }
}
