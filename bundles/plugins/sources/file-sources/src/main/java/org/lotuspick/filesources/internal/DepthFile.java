package org.lotuspick.filesources.internal;

import static org.bytedeco.opencv.global.opencv_core.CV_16UC1;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_UNCHANGED;
import static org.bytedeco.opencv.global.opencv_imgcodecs.imdecode;
import static org.bytedeco.opencv.global.opencv_imgcodecs.imencode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.DoubleStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;
import org.lotuspick.imaging.MatConversions;
import org.lotuspick.support.Percentiles;

/// Reads and writes a frame's depth: a single-channel 16-bit image, or a NumPy array.
final class DepthFile {
  private static final int MAX_RAW_VALUE = 0xFFFF;

  /// In meters. If `depthUnit` scales the median of float depth below this, the values are meters.
  private static final double MIN_MEDIAN_DEPTH = 0.02;

  /// In meters. Float depth is quantized to this unit, or to `depthUnit` if that is smaller.
  private static final double MAX_FLOAT_DEPTH_UNIT = 0.001;

  private record RawDepth(ImageSize size, double depthUnit, short[] values) {}

  private DepthFile() {}

  static DepthImage readDepthImage(Path file, CameraFile cameraFile, Intrinsics colorIntrinsics) {
    RawDepth rawDepth;
    try {
      rawDepth =
          file.toString().toLowerCase(Locale.ROOT).endsWith(".npy")
              ? readArray(file, cameraFile.depthUnit())
              : readImage(file, cameraFile.depthUnit());
      if (rawDepth.depthUnit() > CameraFile.MAX_DEPTH_UNIT) {
        throw new FileFormatException(
            "the depth values are integers, so depthUnit in camera.json must be the meters per raw value, such as 0.001");
      }
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
    ImageSize size = rawDepth.size();
    Intrinsics intrinsics =
        cameraFile.depthIntrinsics() == null
            ? colorIntrinsics
            : cameraFile.depthIntrinsics().resolveForImage(file, size);
    if (intrinsics.width() != size.width() || intrinsics.height() != size.height()) {
      throw new BadInputException(
          "%s: the depth image is %d x %d but the color image is %d x %d; unaligned depth requires depthCamera in camera.json"
              .formatted(
                  file, size.width(), size.height(), intrinsics.width(), intrinsics.height()));
    }
    return new DepthImage(
        intrinsics, cameraFile.depthToColor(), rawDepth.depthUnit(), rawDepth.values());
  }

  private static RawDepth readImage(Path file, double depthUnit) throws IOException {
    ImageSize size = ImageCodec.readSize(file);
    byte[] bytes = Files.readAllBytes(file);
    return MatConversions.callInPointerScope(() -> {
      Mat pixels = imdecode(new Mat(bytes, false), IMREAD_UNCHANGED);
      if (pixels.type() != CV_16UC1
          || pixels.cols() != size.width()
          || pixels.rows() != size.height()) {
        throw new BadInputException(
            file + ": depth must be a complete single-channel 16-bit image");
      }
      short[] values = new short[size.width() * size.height()];
      new ShortPointer(pixels.data()).get(values);
      return new RawDepth(size, depthUnit, values);
    });
  }

  private static RawDepth readArray(Path file, double depthUnit) throws IOException {
    if (Files.size(file) > ImageCodec.MAX_BYTES) {
      throw new FileFormatException("the file exceeds the limit of 1 GiB per image");
    }
    NpyArray array = NpyArray.parse(Files.readAllBytes(file));
    // NaN, if no value is valid, fails both comparisons.
    double median =
        Percentiles.computeMedian(
            DoubleStream.of(array.values()).filter(value -> value > 0 && Double.isFinite(value)));
    double metersPerValue =
        array.isFloat() && median * depthUnit < MIN_MEDIAN_DEPTH ? 1 : depthUnit;
    double outputUnit = array.isFloat() ? Math.min(depthUnit, MAX_FLOAT_DEPTH_UNIT) : depthUnit;
    if (median * metersPerValue > MAX_RAW_VALUE * outputUnit) {
      throw new FileFormatException(
          "the median depth value of %s is %s m; check depthUnit in camera.json"
              .formatted(median, median * metersPerValue));
    }
    short[] values = new short[array.values().length];
    for (int i = 0; i < values.length; i++) {
      long rawValue = Math.round(array.values()[i] * metersPerValue / outputUnit);
      values[i] = (short) (rawValue > 0 && rawValue <= MAX_RAW_VALUE ? rawValue : 0);
    }
    return new RawDepth(array.size(), outputUnit, values);
  }

  static void writeDepthImage(Path file, DepthImage depthImage) {
    byte[] pngBytes =
        MatConversions.callInPointerScope(() -> {
          Mat pixels =
              new Mat(depthImage.intrinsics().height(), depthImage.intrinsics().width(), CV_16UC1);
          new ShortPointer(pixels.data()).put(depthImage.values());
          BytePointer encodedBuffer = new BytePointer();
          imencode(".png", pixels, encodedBuffer);
          return encodedBuffer.getStringBytes();
        });
    AtomicFile.write(file, out -> out.write(pngBytes));
  }
}
