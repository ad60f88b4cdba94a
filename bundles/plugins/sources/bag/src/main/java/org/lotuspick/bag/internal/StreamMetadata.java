package org.lotuspick.bag.internal;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;

/// The intrinsics and extrinsics read so far for a recording's color or depth stream.
final class StreamMetadata {
  private final String streamName;
  private @Nullable Intrinsics intrinsics;
  private @Nullable Pose referenceToSensor;

  StreamMetadata(String streamName) {
    this.streamName = streamName;
  }

  /// Reads the intrinsics from a `sensor_msgs/CameraInfo`.
  void readCameraInfo(RosMessageReader reader) throws IOException {
    reader.readHeaderTimestamp();
    int height = reader.readInt32();
    int width = reader.readInt32();
    var model = Distortion.DistortionModel.parse(reader.readString());
    double[] coefficients = reader.readFloat64Array(reader.readInt32());
    var distortion = new Distortion(model, Arrays.stream(coefficients).boxed().toList());
    double[] matrix = reader.readFloat64Array(9);
    intrinsics =
        new Intrinsics(width, height, matrix[0], matrix[4], matrix[2], matrix[5], distortion);
  }

  /// Reads the extrinsics from a `geometry_msgs/Transform`.
  void readExtrinsics(RosMessageReader reader) throws IOException {
    double[] t = reader.readFloat64Array(3);
    double[] q = reader.readFloat64Array(4);
    referenceToSensor =
        new Pose(new Vector3(t[0], t[1], t[2]), new Rotation(q[0], q[1], q[2], q[3]));
  }

  Intrinsics getIntrinsics() throws IOException {
    if (intrinsics == null) {
      throw new FileFormatException("the " + streamName + " stream has no intrinsics");
    }
    return intrinsics;
  }

  /// Returns the transform from the device's reference frame to this sensor's frame.
  Pose getReferenceToSensor() throws IOException {
    if (referenceToSensor == null) {
      throw new FileFormatException("the " + streamName + " stream has no extrinsics");
    }
    return referenceToSensor;
  }
}
