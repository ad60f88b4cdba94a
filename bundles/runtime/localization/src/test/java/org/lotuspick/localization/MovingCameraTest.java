package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.pick.Target;
import org.lotuspick.localization.internal.DefaultSourceFactory;
import org.lotuspick.support.pick.PoseBuffer;
import org.lotuspick.testkit.TestParts;

class MovingCameraTest {
  /// The simulator reports the camera pose as the flange pose; this adds an offset between them.
  private static final Pose CAMERA_IN_FLANGE =
      new Pose(new Vector3(0.03, -0.05, 0.08), Rotation.fromAxisAngle(new Vector3(1, 2, 3), 0.7));

  private final TestParts registry = TestParts.fromClassPath();
  private final LocalizationStrategy robustStrategy =
      LocalizationStrategy.fromName(registry, "robust");

  @Test
  void keepsTrackIdAndBasePositionOfStaticPod() throws InterruptedException {
    List<Frame> frames = renderFrames();
    // Only every second frame has a flange pose, so the others need interpolation.
    PoseBuffer flangePoses = new PoseBuffer(Duration.ofMillis(100), 100);
    for (int i = 0; i < frames.size(); i += 2) {
      flangePoses.addPose(
          frames.get(i).time(), frames.get(i).armPose().times(CAMERA_IN_FLANGE.inverse()));
    }
    TargetLocalizer baseFrameLocalizer =
        new TargetLocalizer(
            registry,
            new HandEyeCalibration(HandEyeCalibration.CameraMount.ARM, CAMERA_IN_FLANGE),
            flangePoses);
    TargetLocalizer cameraFrameLocalizer = new TargetLocalizer(registry);
    Map<Long, Set<Long>> baseFrameIds = new HashMap<>();
    Map<Long, Set<Long>> cameraFrameIds = new HashMap<>();
    Map<Long, List<Vector3>> positions = new HashMap<>();
    for (Frame frame : frames) {
      for (Target target :
          cameraFrameLocalizer
              .localizeTargets(
                  frame, frame.truth().instances(), SyntheticScene.POD_CLASSES, robustStrategy)
              .targets()) {
        cameraFrameIds
            .computeIfAbsent(getGroundTruthPodId(frame, target), _ -> new HashSet<>())
            .add(target.id());
      }
      for (Target target :
          baseFrameLocalizer
              .localizeTargets(
                  frame, frame.truth().instances(), SyntheticScene.POD_CLASSES, robustStrategy)
              .targets()) {
        long podId = getGroundTruthPodId(frame, target);
        baseFrameIds.computeIfAbsent(podId, _ -> new HashSet<>()).add(target.id());
        target
            .findMeasuredPose()
            .filter(graspPose -> graspPose.position().distanceTo(frame.armPose().position()) < 1.5)
            .ifPresent(graspPose ->
                positions.computeIfAbsent(podId, _ -> new ArrayList<>()).add(graspPose.position()));
      }
    }
    for (var ids : List.of(baseFrameIds, cameraFrameIds)) {
      assertThat(ids.values())
          .hasSizeGreaterThan(2)
          .allMatch(trackIds -> trackIds.size() == 1)
          .doesNotHaveDuplicates();
    }
    // Beyond 1.5 m, the sensor noise exceeds 10 mm.
    assertThat(positions.values())
        .hasSizeGreaterThan(2)
        .allSatisfy(podPositions -> {
          Vector3 mean =
              podPositions.stream()
                  .reduce(Vector3.ZERO, Vector3::plus)
                  .times(1.0 / podPositions.size());
          assertThat(podPositions)
              .allSatisfy(position -> assertThat(position.distanceTo(mean)).isLessThan(0.01));
        });
    assertThat(registry.getOpenLeaseCount()).isZero();
  }

  @Test
  void throwsWithoutFlangePose() {
    TargetLocalizer localizer =
        new TargetLocalizer(
            registry,
            new HandEyeCalibration(HandEyeCalibration.CameraMount.ARM, CAMERA_IN_FLANGE),
            null);
    assertThatThrownBy(() ->
            localizer.localizeTargets(
                new SyntheticScene().toFrame(),
                List.of(),
                SyntheticScene.POD_CLASSES,
                robustStrategy))
        .isInstanceOf(UnknownPoseException.class);
  }

  @Test
  void roundTripsCalibrationFile(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("hand-eye.json");
    CalibrationFile.writeCalibration(
        file,
        directory,
        new HandEyeCalibration(HandEyeCalibration.CameraMount.FIXED, CAMERA_IN_FLANGE),
        Map.of("mm", 0.4));
    Pose cameraPose = CalibrationFile.readCalibration(file).computeCameraInBase(null).orElseThrow();
    assertThat(
            cameraPose
                .apply(new Vector3(1, 1, 1))
                .distanceTo(CAMERA_IN_FLANGE.apply(new Vector3(1, 1, 1))))
        .isLessThan(1e-12);
    Files.writeString(file, "{\"version\": 2}");
    assertThatThrownBy(() -> CalibrationFile.readCalibration(file))
        .hasMessageContainingAll("hand-eye.json", "newer");
  }

  @Test
  void releasesLeaseWhenSourceFailsToOpen() {
    SourceFactory sourceFactory = new DefaultSourceFactory(registry);
    assertThatThrownBy(() -> sourceFactory.openFrameStream("pnod", Options.none()))
        .hasMessageContaining("no such file");
    assertThatThrownBy(
            () -> sourceFactory.openFrameStream("pond", new Options("source", Map.of("sed", 1))))
        .hasMessageContaining("source.seed");
    assertThat(registry.getOpenLeaseCount()).isZero();
  }

  private List<Frame> renderFrames() throws InterruptedException {
    List<Frame> frames = new ArrayList<>();
    try (Lease<FrameStream> streamLease =
        new DefaultSourceFactory(registry)
            .openFrameStream("pond", new Options("", Map.of("frames", 21, "width", 848)))) {
      while (!streamLease.part().ended()) {
        frames.add(streamLease.part().next(Duration.ZERO).orElseThrow());
      }
    }
    return frames;
  }

  /// Identifies a pod by its ground truth height in units of 0.1 mm.
  private static long getGroundTruthPodId(Frame frame, Target target) {
    GroundTruth groundTruth = frame.truth();
    GroundTruth.FruitStalkIndexPair indexPair =
        groundTruth.pairs().stream()
            .filter(pair ->
                groundTruth.instances().get(pair.stalkIndex()).equals(target.pair().stalk()))
            .findFirst()
            .orElseThrow();
    return Math.round(1e4 * frame.armPose().apply(indexPair.centerline().getFirst()).z());
  }
}
