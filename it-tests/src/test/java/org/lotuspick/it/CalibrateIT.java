package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Point;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Calibrates from ray-traced images of a board of 9 x 6 inner corners, with lens distortion.
final class CalibrateIT {
  private static final double SQUARE_SIZE_METERS = 0.03;
  private static final List<Double> DISTORTION_COEFFICIENTS =
      List.of(-0.055, 0.065, -0.0007, 0.0005, -0.02);
  private static final Intrinsics INTRINSICS =
      new Intrinsics(
          640,
          480,
          613,
          614,
          322,
          237,
          new Distortion(Distortion.DistortionModel.BROWN_CONRADY, DISTORTION_COEFFICIENTS));

  /// The camera and board poses are relative to their parent frames: the flange or the base.
  private static final Pose CAMERA_POSE =
      new Pose(new Vector3(0.04, -0.07, 0.11), Rotation.fromAxisAngle(new Vector3(1, -2, 5), 1.4));

  private static final Pose BOARD_POSE =
      new Pose(new Vector3(0.5, 0.1, 0.05), Rotation.fromAxisAngle(new Vector3(3, 1, 0), 2.8));

  @TempDir static Path directory;
  private static Shell shell;

  @BeforeAll
  static void renderDatasets() throws IOException {
    // 2 x 2 rays per pixel.
    List<Vector3> rays =
        IntStream.range(0, 4 * 640 * 480)
            .mapToObj(i ->
                new Point(
                    Math.floorDiv(i, 4) % 640 + 0.25 + 0.5 * (i & 1),
                    Math.floorDiv(i, 4 * 640) + 0.25 + 0.25 * (i & 2)))
            .map(pixel -> INTRINSICS.deproject(pixel, 1))
            .toList();
    for (int i = 0; i < 10; i++) {
      // Tilts about varying axes, and covers a full rotation about z.
      Rotation rotation =
          Rotation.fromAxisAngle(
                  new Vector3(Math.cos(2.4 * i), Math.sin(2.4 * i), 0), 0.3 + 0.03 * i)
              .times(Rotation.fromAxisAngle(new Vector3(0, 0, 1), 0.6 * i));
      Pose boardToCamera =
          new Pose(
                  new Vector3(0.05 * Math.sin(i), 0.02 * Math.cos(3 * i), 0.58 + 0.01 * i),
                  rotation)
              .times(new Pose(new Vector3(-0.12, -0.075, 0), Rotation.IDENTITY));
      BufferedImage image = renderBoard(boardToCamera.inverse(), rays);
      Pose flangePose = BOARD_POSE.times(boardToCamera.inverse()).times(CAMERA_POSE.inverse());
      writeFrame(directory.resolve("arm"), i, image, flangePose);
      writeFrame(directory.resolve("fixed"), i, image, flangePose.inverse());
    }
    shell = Product.ROBOT.withWorkingDirectory(directory).shell();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  private static BufferedImage renderBoard(Pose cameraPose, List<Vector3> rays) {
    RandomGenerator random = new SplittableRandom(1);
    BufferedImage image = new BufferedImage(640, 480, BufferedImage.TYPE_INT_RGB);
    for (int pixelIndex = 0; pixelIndex < 640 * 480; pixelIndex++) {
      int intensity = 30 + random.nextInt(6);
      for (Vector3 cameraRay : rays.subList(4 * pixelIndex, 4 * pixelIndex + 4)) {
        Vector3 boardRay = cameraPose.orientation().apply(cameraRay);
        Vector3 intersection =
            cameraPose.position().minus(boardRay.times(cameraPose.position().z() / boardRay.z()));
        int column = (int) Math.floor(intersection.x() / SQUARE_SIZE_METERS);
        int row = (int) Math.floor(intersection.y() / SQUARE_SIZE_METERS);
        intensity +=
            column >= -1 && column < 9 && row >= -1 && row < 6 && (column + row) % 2 == 0 ? 0 : 48;
      }
      image.setRGB(pixelIndex % 640, pixelIndex / 640, intensity * 0x010101);
    }
    return image;
  }

  private static void writeFrame(
      Path datasetDirectory, int frameIndex, BufferedImage image, Pose flangePose) {
    AtomicFile.write(
        datasetDirectory.resolve("images/" + frameIndex + ".bmp"),
        stream -> ImageIO.write(image, "bmp", stream));
    AtomicFile.write(
        datasetDirectory.resolve("frames/" + frameIndex + ".json"),
        JsonMapper.shared().writeValueAsString(Map.of("armPose", flangePose.toMap())));
    AtomicFile.write(
        datasetDirectory.resolve("camera.json"),
        """
        {"fx": 613, "fy": 614, "cx": 322, "cy": 237,
         "distortion": {"model": "brown-conrady", "coefficients": %s}}
        """
            .formatted(DISTORTION_COEFFICIENTS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"arm", "fixed"})
  void recoversCameraPoseWithinOneMillimeter(String mount) {
    JsonNode result =
        shell
            .runCommand(
                "calibrate %s --board 9x6 --square 0.03 --mount %1$s --base-frame base --out %1$s.json --json",
                mount)
            .json();
    JsonNode calibrationJson = JsonMapper.shared().readTree(directory.resolve(mount + ".json"));
    Pose estimatedPose =
        Pose.read(
            new Options(
                "",
                JsonMapper.shared()
                    .convertValue(
                        calibrationJson.get("camera"),
                        new TypeReference<Map<String, Object>>() {})));
    Pose poseError = estimatedPose.inverse().times(CAMERA_POSE);
    System.out.printf(
        "%s: error of %.2f mm and %.3f degrees, %s%n",
        mount,
        1000 * poseError.position().norm(),
        Math.toDegrees(poseError.orientation().computeAngle()),
        result.get("residual"));
    assertThat(poseError.position().norm()).isLessThan(0.001);
    assertThat(poseError.orientation().computeAngle()).isLessThan(0.001);
    assertThat(calibrationJson.get("mount").asString()).isEqualTo(mount);
    assertThat(calibrationJson.get("baseFrame").asString()).isEqualTo("base");
    assertThat(result.at("/scale/factor").asDouble()).isBetween(0.99, 1.01);
    assertThat(result.at("/residual/photos").asInt()).isEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.025", "0.028"})
  void rejectsWrongSquareSizeWithoutWritingFile(String squareSize) {
    assertThat(
            shell
                .runCommand("calibrate arm --board 9x6 --square %s --out wrong.json", squareSize)
                .getOnlyErrorLine())
        .contains("disagree", "--square");
    assertThat(directory.resolve("wrong.json")).doesNotExist();
  }
}
