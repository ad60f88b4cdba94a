package org.lotuspick.pond.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Instance;

class PondSourceTest {
  private static List<Frame> readFrames(String source, Map<String, ?> settings)
      throws InterruptedException {
    Map<String, Object> optionValues = new HashMap<>(settings);
    optionValues.put("width", 320);
    List<Frame> frames = new ArrayList<>();
    try (FrameStream stream = new PondSource().open(source, new Options("", optionValues))) {
      while (!stream.ended()) {
        stream.next(Duration.ZERO).ifPresent(frames::add);
      }
    }
    return frames;
  }

  @Test
  void generatesScenesDeterministicallyPerSeed() throws InterruptedException {
    List<Frame> frames = readFrames("pond-scenes", Map.of("seed", 3, "frames", 2));
    Frame sameSeedFrame = readFrames("pond-scenes", Map.of("seed", 3, "frames", 2)).getLast();
    Frame otherSeedFrame = readFrames("pond-scenes", Map.of("seed", 4, "frames", 1)).getFirst();
    assertThat(sameSeedFrame.colour().rgb()).isEqualTo(frames.getLast().colour().rgb());
    assertThat(sameSeedFrame.depth().values()).isEqualTo(frames.getLast().depth().values());
    assertThat(sameSeedFrame.truth()).isEqualTo(frames.getLast().truth());
    assertThat(frames)
        .map(Frame::truth)
        .doesNotHaveDuplicates()
        .doesNotContain(otherSeedFrame.truth());
  }

  @Test
  void splitsPodsIntoThreeRipenessClasses() throws InterruptedException {
    List<Frame> frames = readFrames("pond-scenes", Map.of("ripeness", true, "frames", 4));
    assertThat(
            frames.stream()
                .flatMap(frame -> frame.truth().instances().stream())
                .map(Instance::className)
                .distinct())
        .containsExactlyInAnyOrder("green", "half-ripe", "ripe", "stalk");
  }

  @Test
  void keepsStalkPositionsConstantInBaseFrameWhileCameraMoves() throws InterruptedException {
    List<Frame> frames = readFrames("pond", Map.of("frames", 15));
    Frame firstFrame = frames.getFirst();
    Frame lastFrame = frames.getLast();
    assertThat(lastFrame.time()).isAfter(firstFrame.time());
    assertThat(lastFrame.armPose().position().distanceTo(firstFrame.armPose().position()))
        .isGreaterThan(0.03);
    assertThat(
            getStalkTopPoints(lastFrame)
                .filter(currentPoint ->
                    getStalkTopPoints(firstFrame)
                        .anyMatch(initialPoint -> initialPoint.distanceTo(currentPoint) < 1e-9)))
        .hasSizeGreaterThan(lastFrame.truth().pairs().size() / 2);
  }

  private static Stream<Vector3> getStalkTopPoints(Frame frame) {
    return frame.truth().pairs().stream()
        .map(indexPair -> frame.armPose().apply(indexPair.centerline().getFirst()));
  }

  @Test
  void streamsDistinctFramesInRealTimeWithoutFrameCount() throws InterruptedException {
    try (FrameStream stream =
        new PondSource().open("pond", new Options("", Map.of("width", 160)))) {
      Frame firstFrame = stream.next(Duration.ofSeconds(10)).orElseThrow();
      assertThat(stream.next(Duration.ofSeconds(10)).orElseThrow().time())
          .isAfter(firstFrame.time())
          .isBefore(Instant.now());
      assertThat(stream.live()).isTrue();
    }
  }
}
