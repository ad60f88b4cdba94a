package org.lotuspick.augmentations.internal;

import static org.bytedeco.opencv.global.opencv_core.CV_8UC3;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_HSV2RGB;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_RGB2HSV;
import static org.bytedeco.opencv.global.opencv_imgproc.cvtColor;

import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.MatConversions;
import org.osgi.service.component.annotations.Component;

/// Shifts the hue by a random fraction of its range, and scales saturation and value.
@Component
@Part(name = "hsv", summary = "Random hue, saturation and value")
public final class Hsv implements Augmentation {
  /// The number of hue values in OpenCV's 8-bit HSV.
  private static final int HUE_RANGE = 180;

  private static final int STRIP_PIXELS = 16_384;

  private static final OptionSpec<Double> MAX_HUE_SHIFT =
      OptionSpec.number("hue", 0, 0.5, "The maximum hue shift, as a fraction of the color circle.")
          .withDefault(0.015);
  private static final OptionSpec<Double> MAX_SATURATION_DELTA =
      OptionSpec.number(
              "saturation", 0, 1, "The maximum deviation of the saturation factor from 1.")
          .withDefault(0.7);
  private static final OptionSpec<Double> MAX_VALUE_DELTA =
      OptionSpec.number("value", 0, 1, "The maximum deviation of the value factor from 1.")
          .withDefault(0.4);
  private static final OptionSpec<Double> PROBABILITY = RandomApply.declareProbability(1);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(
        MAX_HUE_SHIFT,
        MAX_SATURATION_DELTA,
        MAX_VALUE_DELTA,
        PROBABILITY,
        RandomApply.END_PROGRESS);
  }

  @Override
  public Transform configure(Options options) {
    double maxHueShift = options.get(MAX_HUE_SHIFT);
    double maxSaturationDelta = options.get(MAX_SATURATION_DELTA);
    double maxValueDelta = options.get(MAX_VALUE_DELTA);
    return RandomApply.of(
        options,
        PROBABILITY,
        (sample, context) -> {
          byte[] lookupTable =
              createLookupTable(
                  context.within(maxHueShift),
                  1 + context.within(maxSaturationDelta),
                  1 + context.within(maxValueDelta));
          return sample.withImage(transformColors(sample.image(), lookupTable));
        });
  }

  /// Returns 256 output values each for hue, saturation and value, in planar layout.
  private static byte[] createLookupTable(
      double hueShift, double saturationFactor, double valueFactor) {
    byte[] lookupTable = new byte[3 * 256];
    for (int inputValue = 0; inputValue < 256; inputValue++) {
      lookupTable[inputValue] =
          (byte) Math.floorMod(Math.round(inputValue + hueShift * HUE_RANGE), HUE_RANGE);
      lookupTable[256 + inputValue] = PixelValues.roundToByte(inputValue * saturationFactor);
      lookupTable[512 + inputValue] = PixelValues.roundToByte(inputValue * valueFactor);
    }
    return lookupTable;
  }

  /// Processes strips that stay in the CPU cache between the two color conversions.
  private static Image transformColors(Image image, byte[] lookupTable) {
    byte[] outputRgb = new byte[image.rgb().length];
    return MatConversions.callInPointerScope(() -> {
      Mat rgb = new Mat(1, STRIP_PIXELS, CV_8UC3);
      Mat hsv = new Mat(1, STRIP_PIXELS, CV_8UC3);
      BytePointer rgbData = rgb.data();
      BytePointer hsvData = hsv.data();
      byte[] hsvValues = new byte[3 * STRIP_PIXELS];
      for (int offset = 0; offset < outputRgb.length; offset += hsvValues.length) {
        int length = Math.min(hsvValues.length, outputRgb.length - offset);
        rgbData.put(image.rgb(), offset, length);
        cvtColor(rgb, hsv, COLOR_RGB2HSV);
        hsvData.get(hsvValues);
        applyLookupTable(hsvValues, lookupTable);
        hsvData.put(hsvValues);
        cvtColor(hsv, rgb, COLOR_HSV2RGB);
        rgbData.get(outputRgb, offset, length);
      }
      return new Image(image.width(), image.height(), outputRgb);
    });
  }

  /// OpenCV's LUT takes twice as long with a table for each channel.
  private static void applyLookupTable(byte[] hsvValues, byte[] lookupTable) {
    for (int i = 0; i < hsvValues.length - 2; i += 3) {
      hsvValues[i] = lookupTable[hsvValues[i] & 0xff];
      hsvValues[i + 1] = lookupTable[256 + (hsvValues[i + 1] & 0xff)];
      hsvValues[i + 2] = lookupTable[512 + (hsvValues[i + 2] & 0xff)];
    }
  }
}
