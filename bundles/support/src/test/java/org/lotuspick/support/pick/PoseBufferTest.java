package org.lotuspick.support.pick;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;

class PoseBufferTest {
  @Test
  void interpolatesAlongShortestArcWithoutExtrapolating() {
    Vector3 zAxis = new Vector3(0, 0, 1);
    PoseBuffer poseBuffer = new PoseBuffer(Duration.ofMillis(500), 10);
    poseBuffer.addPose(
        Instant.ofEpochMilli(1000),
        new Pose(Vector3.ZERO, Rotation.fromAxisAngle(zAxis, Math.toRadians(170))));
    poseBuffer.addPose(
        Instant.ofEpochMilli(1400),
        new Pose(zAxis, Rotation.fromAxisAngle(zAxis, Math.toRadians(-170))));
    poseBuffer.addPose(Instant.ofEpochMilli(3000), Pose.IDENTITY);
    Pose interpolatedPose = poseBuffer.at(Instant.ofEpochMilli(1100)).orElseThrow();
    assertThat(interpolatedPose.position().z()).isCloseTo(0.25, within(1e-12));
    assertThat(
            interpolatedPose
                .orientation()
                .inverse()
                .times(Rotation.fromAxisAngle(zAxis, Math.toRadians(175)))
                .computeAngle())
        .isLessThan(1e-9);
    assertThat(LongStream.of(999, 2000, 3001))
        .allMatch(millis -> poseBuffer.at(Instant.ofEpochMilli(millis)).isEmpty());
  }
}
