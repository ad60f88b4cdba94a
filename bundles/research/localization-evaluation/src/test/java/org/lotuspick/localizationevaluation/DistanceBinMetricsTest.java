package org.lotuspick.localizationevaluation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.evaluation.DistanceBin;
import org.lotuspick.localization.internal.DefaultSourceFactory;
import org.lotuspick.testkit.TestParts;

class DistanceBinMetricsTest {
  private static final List<String> CLASSES = List.of("pod", "stalk");
  private static final int IMAGE_SIZE = 1280;
  private static final Box TRUE_POSITIVE_BOX = new Box(0, 0, 100, 100);
  private static final Box MISCLASSIFIED_BOX = new Box(200, 0, 300, 100);
  private static final Box FALSE_NEGATIVE_BOX = new Box(0, 800, 100, 900);
  private static final Box FALSE_POSITIVE_BOX = new Box(400, 800, 500, 900);
  private static final Box CROWD_BOX = new Box(600, 0, 1000, 400);

  private final List<Example> examples =
      List.of(
          new Example(
              Path.of("images/a.jpg").toAbsolutePath(),
              IMAGE_SIZE,
              IMAGE_SIZE,
              List.of(
                  createLabel(TRUE_POSITIVE_BOX),
                  createLabel(MISCLASSIFIED_BOX),
                  createLabel(FALSE_NEGATIVE_BOX),
                  createLabel(CROWD_BOX).as(Label.Kind.CROWD))));

  private final Detector detector =
      new Detector() {
        @Override
        public List<String> classNames() {
          return List.of("Pod", "stalk");
        }

        @Override
        public boolean hasMasks() {
          return true;
        }

        @Override
        public List<Instance> detect(Image image) {
          return List.of(
              createDetection("Pod", 0.9, TRUE_POSITIVE_BOX),
              createDetection("stalk", 0.8, MISCLASSIFIED_BOX),
              createDetection("Pod", 0.7, FALSE_POSITIVE_BOX),
              createDetection("Pod", 0.6, new Box(700, 100, 750, 150)),
              createDetection("Pod", 0.1, FALSE_NEGATIVE_BOX));
        }

        @Override
        public void close() {}
      };

  private static Instance createDetection(String className, double score, Box box) {
    return new Instance(className, score, box, Region.of(box).toMask(IMAGE_SIZE, IMAGE_SIZE));
  }

  private static Label createLabel(Box box) {
    return Label.of(0, Region.of(box));
  }

  @Test
  void binsObjectsByDistance() throws InterruptedException {
    // The upper half is at 0.5 m and the lower at 1.5 m. Two of three depth samples are invalid.
    short[] depthValues = new short[IMAGE_SIZE * IMAGE_SIZE];
    for (int i = 0; i < depthValues.length; i += 3) {
      depthValues[i] = (short) (i < depthValues.length / 2 ? 500 : 1500);
    }
    Intrinsics intrinsics =
        new Intrinsics(IMAGE_SIZE, IMAGE_SIZE, 900, 900, 640, 640, Distortion.NONE);
    Frame frame =
        new Frame(
            examples.getFirst().image().toString(),
            Image.filled(IMAGE_SIZE, IMAGE_SIZE, 0),
            intrinsics,
            new DepthImage(intrinsics, 0.001, depthValues),
            null,
            null,
            null);
    PluginRegistry registry =
        TestParts.of().addPart(FrameSource.class, "one", new SingleFrameSource(frame));

    assertThat(
            new DistanceBinMetrics(new DefaultSourceFactory(registry), List.of(0.0, 1.0, 2.0))
                .countMatches(detector, CLASSES, examples))
        .containsExactly(
            new DistanceBin("pod", 0, 1, 1, 1, 0),
            new DistanceBin("pod", 1, 2, 0, 1, 1),
            new DistanceBin("stalk", 0, 1, 0, 0, 1));
  }

  private record SingleFrameSource(Frame frame) implements FrameSource {
    @Override
    public boolean accepts(String source) {
      return Path.of(source).resolve("images/a.jpg").toString().equals(frame.name());
    }

    @Override
    public FrameStream open(String source, Options options) {
      Iterator<Frame> frames = List.of(frame).iterator();
      return new FrameStream() {
        @Override
        public boolean live() {
          return false;
        }

        @Override
        public Optional<Frame> next(Duration timeout) {
          return Optional.of(frames.next());
        }

        @Override
        public boolean ended() {
          return !frames.hasNext();
        }

        @Override
        public void close() {}
      };
    }
  }
}
