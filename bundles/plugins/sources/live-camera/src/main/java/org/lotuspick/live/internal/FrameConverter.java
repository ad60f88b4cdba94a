package org.lotuspick.live.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Image;
import org.lotuspick.realsense.DriverMessage;

/// Converts librealsense framesets to frames.
final class FrameConverter {
  private FrameConverter() {}

  static Frame toFrame(String frameName, DriverMessage.Frameset frameset) {
    DriverMessage.StreamFrame colorFrame = frameset.color();
    float[] extrinsics = frameset.extrinsics();
    Pose depthToColor =
        new Pose(
            toVector(extrinsics, 9),
            Rotation.fromAxes(
                toVector(extrinsics, 0), toVector(extrinsics, 3), toVector(extrinsics, 6)));
    short[] depthValues = new short[frameset.depth().pixels().length / 2];
    ByteBuffer.wrap(frameset.depth().pixels())
        .order(ByteOrder.nativeOrder())
        .asShortBuffer()
        .get(depthValues);
    Image image = new Image(colorFrame.width(), colorFrame.height(), colorFrame.pixels());
    Intrinsics depthIntrinsics = toIntrinsics(frameset.depth());
    var depthImage =
        new DepthImage(depthIntrinsics, depthToColor, frameset.depthUnit(), depthValues);
    Instant time = Instant.EPOCH.plusNanos(1000 * Math.round(1000 * frameset.timestampMillis()));
    return new Frame(frameName, image, toIntrinsics(colorFrame), depthImage, time, null, null);
  }

  private static Intrinsics toIntrinsics(DriverMessage.StreamFrame streamFrame) {
    Distortion.DistortionModel[] models = Distortion.DistortionModel.values();
    if (streamFrame.distortionModel() < 0 || streamFrame.distortionModel() >= models.length) {
      throw new IllegalArgumentException(
          "unknown distortion model " + streamFrame.distortionModel());
    }
    float[] k = streamFrame.intrinsics();
    List<Double> coefficients = IntStream.range(4, 9).mapToObj(i -> (double) k[i]).toList();
    var distortion = new Distortion(models[streamFrame.distortionModel()], coefficients);
    return new Intrinsics(
        streamFrame.width(), streamFrame.height(), k[0], k[1], k[2], k[3], distortion);
  }

  private static Vector3 toVector(float[] values, int offset) {
    return new Vector3(values[offset], values[offset + 1], values[offset + 2]);
  }
}
