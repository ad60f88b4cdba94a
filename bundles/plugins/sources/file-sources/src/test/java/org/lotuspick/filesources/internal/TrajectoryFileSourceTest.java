package org.lotuspick.filesources.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;

class TrajectoryFileSourceTest {
  private static final Instant TIMESTAMP = Instant.ofEpochMilli(10_500);
  private static final Pose EXPECTED_POSE =
      new Pose(new Vector3(0.4, -0.12, 0.5), new Rotation(0.1, 0.3, 0.5, 0.806));

  @TempDir Path directory;

  private PoseStream openPoseStream(String content) throws IOException {
    return openPoseStream(content.getBytes(StandardCharsets.UTF_8), Map.of());
  }

  private PoseStream openPoseStream(byte[] bytes, Map<String, String> options) throws IOException {
    Path file = Files.write(directory.resolve("poses.csv"), bytes);
    return new TrajectoryFileSource().open(file.toString(), new Options("poses", options));
  }

  private static void assertPose(PoseStream poseStream) {
    Pose poseError = poseStream.at(TIMESTAMP).orElseThrow().inverse().times(EXPECTED_POSE);
    assertThat(poseError.position().norm() + poseError.orientation().computeAngle())
        .isLessThan(1e-9);
  }

  @Test
  void interpolatesPoses() throws IOException {
    PoseStream poseStream =
        openPoseStream(
            "\uFEFFtime,x,y,z,qx,qy,qz,qw\r\n10.0, 0,0,0, 0,0,0,1\r\n\r\n# a pause\r\n10.2\t1 0 0 0 0 0 1\r\n");
    assertThat(poseStream.at(Instant.ofEpochMilli(10_050)).orElseThrow().position().x())
        .isCloseTo(0.25, within(1e-9));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "10.5 0.4 -0.12 0.5 0.1 0.3 0.5 0.806",
        "# x y z are in meters in the base frame\n10.5 0.4 -0.12 0.5 0.1 0.3 0.5 0.806",
        "# time x y z qw qx qy qz\n10.5 0.4 -0.12 0.5 0.806 0.1 0.3 0.5",
        "# time,x,y,z,qw,qx,qy,qz\n10.5 0.4 -0.12 0.5 0.806 0.1 0.3 0.5",
        "# columns: t [s] x [m] y [m] z [m] w x y z\n# row 3\n10.5,0.4,-0.12,0.5,0.806,0.1,0.3,0.5",
        "# each row is timestamp tx ty tz qw qx qy qz\n10.5 0.4 -0.12 0.5 0.806 0.1 0.3 0.5",
        "Arm log, 2027\n\nWhen;X (mm);Y (mm);Z (mm);QX;QY;QZ;QW\n10,5;400;-120;500;0,1;0,3;0,5;0,806\n;;;;;;;\nEnd",
        "time;x;y;z;qx;qy;qz;qw\n10.5;0,4;-0,12;0,5;0,1;0,3;0,5;0,806",
        "time_ms,pos.x,pos.y,pos.z,rot.w,rot.x,rot.y,rot.z,note\n10500,0.4,-0.12,0.5,0.806,0.1,0.3,0.5,\"a, b\nc\"",
        "time\tx\ty\tz\tqx\tqy\tqz\tqw\n1970-01-01 00:00:10.5Z\t0.4\t-0.12\t0.5\t0.1\t0.3\t0.5\t0.806"
      })
  void parsesSamePoseFromEachTableFormat(String content) throws IOException {
    assertPose(openPoseStream(content));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1799500000.25", "1799500000250", "1799500000250000.0", "1799500000250000000"})
  void infersUnitOfUnixTimeFromItsLength(String time) throws IOException {
    PoseStream poseStream = openPoseStream(time + " 0.4 -0.12 0.5 0.1 0.3 0.5 0.806");
    assertThat(poseStream.at(Instant.ofEpochMilli(1_799_500_000_250L))).contains(EXPECTED_POSE);
  }

  @Test
  void parsesColumnsInAnyOrder() throws IOException {
    List<String> columns =
        new ArrayList<>(
            List.of(
                "time=10.5",
                "x=0.4",
                "y=-0.12",
                "z=0.5",
                "qx=0.1",
                "qy=0.3",
                "qz=0.5",
                "qw=0.806",
                "speed=7",
                "note="));
    Random random = new Random(1);
    for (int i = 0; i < 100; i++) {
      Collections.shuffle(columns, random);
      String delimiter = List.of(",", ";", "\t").get(i % 3);
      String row = String.join(delimiter, columns);
      String values = row.replaceAll("[a-z]+=", "");
      assertPose(
          openPoseStream(
              row.replaceAll("=[-\\d.]*", "")
                  + "\n"
                  + (i % 3 == 1 ? values.replace('.', ',') : values)));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1000 400 -120 500 1 0 0 0                             | 1 | millimeters
          time x y z q1 q2 q3 q4/1 0 0 0 1 0 0 0                | 1 | 0 columns for 'qx'
          /# time x y z q0 q1 q2 q3/1 0 0 0 1 0 0 0             | 3 | 0 columns for 'qx'
          /# quaternions are wxyz/1 0 0 0 1 0 0 0               | 3 | line 2 does not identify
          a,b,c,d,e,f,g,h/1,0,0,0,1,0,0,0                       | 2 | line 1 does not identify
          time,x,y,z,x_mm,qx,qy,qz,qw/1,0,0,0,0,1,0,0,0         | 1 | 2 columns for 'x'
          time,x(mm),y(m),z,qx,qy,qz,qw/1,0,0,0,1,0,0,0         | 1 | one unit
          7 1 0 0 0 1 0 0 0                                     | 1 | this has 9 values
          1 0 0 0 1 0 0 0/2 0.1                                 | 2 | this has 2 values
          time,x,y,z,qx,qy,qz,qw/1,0,,0,1,0,0,0                 | 2 | '' is not a number
          1;1,234;0;0;0.6;0.8;0;0                               | 1 | decimal separator
          1.8E+09 0 0 0 1 0 0 0/1.8E+09 0.1 0 0 1 0 0 0         | 2 | two different poses
          """)
  void rejectsAmbiguousOrMalformedRowWithLineNumber(
      String rows, int lineNumber, String expectedMessage) {
    assertThatThrownBy(() -> openPoseStream(rows.replace('/', '\n')))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("poses.csv:" + lineNumber, expectedMessage);
  }

  @Test
  void appliesEncodingUnitAndBaseFrameOptions() throws IOException {
    byte[] bytes = "10.5 400 -120 500 0.1 0.3 0.5 0.806".getBytes(StandardCharsets.UTF_16);
    assertThatThrownBy(() -> openPoseStream(bytes, Map.of()))
        .hasMessageContaining("poses.encoding");
    PoseStream poseStream =
        openPoseStream(bytes, Map.of("encoding", "UTF-16", "unit", "mm", "baseFrame", "base"));
    assertPose(poseStream);
    assertThat(poseStream.baseFrame()).contains("base");
  }
}
