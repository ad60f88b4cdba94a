package org.lotuspick.bag.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;

class BagSourceTest {
  private static final Path D435_RECORDING =
      Path.of(
          System.getProperty("lotus.checkout"),
          "../shared/data/realsense-d435/single_depth_color_640x480.bag");

  @TempDir Path directory;

  private List<Frame> readFrames(byte[] bytes) throws IOException, InterruptedException {
    List<Frame> frames = new ArrayList<>();
    Path file = Files.write(directory.resolve("row.bag"), bytes);
    try (FrameStream stream = new BagSource().open(file.toString(), Options.none())) {
      while (!stream.ended()) {
        frames.add(stream.next(Duration.ZERO).orElseThrow());
      }
      assertThat(stream.next(Duration.ZERO)).isEmpty();
    }
    return frames;
  }

  private static byte[] readRealRecording() throws IOException {
    assumeTrue(Files.exists(D435_RECORDING), "the D435 recording is absent");
    return Files.readAllBytes(D435_RECORDING);
  }

  private static BagWriter createBagWriter() {
    return new BagWriter("Brown Conrady").addDepthUnit(0.0001f);
  }

  @Test
  void readsRealRecordingWithCalibration() throws Exception {
    List<Frame> frames = readFrames(readRealRecording());
    assertThat(frames).hasSize(1);
    Frame frame = frames.getFirst();
    DepthImage depthImage = frame.depth();
    assertThat(toParameterArray(frame.camera()))
        .containsExactly(new double[] {640, 480, 613.204, 613.419, 319.939, 239.183}, within(6e-4));
    assertThat(toParameterArray(depthImage.intrinsics()))
        .containsExactly(new double[] {640, 480, 390.431, 390.431, 331.388, 242.187}, within(6e-4));
    assertThat(frame.camera().distortion().model())
        .isEqualTo(Distortion.DistortionModel.BROWN_CONRADY);
    assertThat(
            depthImage
                .depthToColor()
                .position()
                .distanceTo(new Vector3(0.014311, 0.000602, 0.000611)))
        .isLessThan(1e-6);
    Rotation expectedRotation = new Rotation(-0.000053, 0.006463, 0.005155, 0.999966);
    assertThat(
            depthImage
                .depthToColor()
                .orientation()
                .times(expectedRotation.inverse())
                .computeAngle())
        .isLessThan(2e-6);
    assertThat(depthImage.depthScale()).isEqualTo(0.001);
    // The depth and checksum below were obtained with the reference LZ4 library.
    assertThat(depthImage.metres(320, 240)).isCloseTo(1.536, within(1e-9));
    CRC32 checksum = new CRC32();
    checksum.update(frame.colour().rgb());
    assertThat(checksum.getValue()).isEqualTo(444443446);
  }

  private static double[] toParameterArray(Intrinsics intrinsics) {
    return new double[] {
      intrinsics.width(),
      intrinsics.height(),
      intrinsics.fx(),
      intrinsics.fy(),
      intrinsics.cx(),
      intrinsics.cy()
    };
  }

  @Test
  void pairsEachColorImageWithClosestDepthOrNone() throws Exception {
    BagWriter writer =
        createBagWriter()
            .addColorImage(0, "rgb8")
            .addDepthImage(5, 40000)
            .addDepthImage(30, 2)
            .addColorImage(33, "bgr8")
            .addDepthImage(60, 3)
            .addColorImage(900, "rgb8");
    List<Frame> frames = readFrames(writer.toByteArray());
    assertThat(frames).map(Frame::name).containsExactly("row-000000", "row-000001", "row-000002");
    assertThat(frames.get(0).depth().metres(0, 0)).isCloseTo(4, within(1e-9));
    assertThat(frames.get(1).depth().values()[0]).isEqualTo((short) 2);
    assertThat(frames.get(1).colour().rgb()).containsExactly(3, 2, 1, 6, 5, 4);
    assertThat(frames.get(1).time()).isEqualTo(Instant.ofEpochMilli(33));
    assertThat(frames.get(2).depth()).isNull();
  }

  @Test
  void prefersImageDepthUnitOverSensorDepthUnit() throws Exception {
    BagWriter writer =
        createBagWriter()
            .addColorImage(0, "rgb8")
            .addDepthImage(1, 600, 0.001f)
            .addColorImage(33, "rgb8")
            .addDepthImage(34, 600, 0);
    assertThat(readFrames(writer.toByteArray()))
        .map(frame -> frame.depth().depthScale())
        .containsExactly(0.001, 0.0001);
  }

  @ParameterizedTest
  @CsvSource({"YUYV, 515a91f0", "yuv422, 5a51f091", "UYVY, 5a51f091"})
  void convertsYuvToRgb(String encoding, String hexPixels) throws Exception {
    BagWriter writer =
        createBagWriter().addColorImage(0, encoding, HexFormat.of().parseHex(hexPixels));
    // BT.601's red is Y 81, U 90, V 240; the second pixel has Y 145.
    assertThat(readFrames(writer.toByteArray()).getFirst().colour().rgb())
        .containsExactly(254, 0, 0, 255, 74, 74);
  }

  @Test
  void rejectsUnsupportedRecordings() {
    assertInputRejected("hello".getBytes(StandardCharsets.UTF_8), "not a ROS bag");
    assertInputRejected(createBagWriter().addDepthImage(0, 1).toByteArray(), "no color stream");
    assertInputRejected(
        createBagWriter().addColorImage(0, "MJPEG").toByteArray(), "color is recorded as 'MJPEG'");
    assertInputRejected(
        new BagWriter("None").addColorImage(0, "rgb8").addDepthImage(0, 1).toByteArray(),
        "no unit");
    assertInputRejected(
        new BagWriter("Wobbly").addColorImage(0, "rgb8").toByteArray(),
        "unknown distortion model 'Wobbly'");
  }

  @Test
  void rejectsTruncatedOrCorruptRealRecording() throws IOException {
    byte[] bytes = readRealRecording();
    assertInputRejected(Arrays.copyOf(bytes, 500_000), "truncated");
    bytes[300_000] ^= 1;
    assertInputRejected(bytes, "corrupt");
  }

  @Test
  void throwsOnlyBadInputForAnyTruncationOrByteMutation() throws Exception {
    byte[] originalBytes =
        createBagWriter().addColorImage(0, "rgb8").addDepthImage(5, 1).toByteArray();
    for (int i = 0; i < originalBytes.length; i++) {
      assertInputRejected(Arrays.copyOf(originalBytes, i), "");
      byte[] mutatedBytes = originalBytes.clone();
      mutatedBytes[i] ^= (byte) 0xc1;
      try {
        assertThat(readFrames(mutatedBytes)).hasSize(1);
      } catch (BadInputException e) {
        assertThat(e).hasMessageContaining("row.bag");
      }
    }
  }

  private void assertInputRejected(byte[] bytes, String expectedMessage) {
    assertThatThrownBy(() -> readFrames(bytes))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("row.bag")
        .hasMessageContaining(expectedMessage);
  }
}
