package org.lotuspick.filesources.internal;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;
import org.lotuspick.imaging.ImageSize;

/// `camera.json`: the color intrinsics, the depth unit, and the depth intrinsics and extrinsics if
/// depth is not aligned to color.
///
/// @param depthUnit meters per raw depth value; 0 in a directory without depth
record CameraFile(
    PartialIntrinsics colorIntrinsics,
    double depthUnit,
    @Nullable PartialIntrinsics depthIntrinsics,
    Pose depthToColor) {
  /// Incremented on an incompatible change of any file of an RGB-D directory.
  private static final int FORMAT_VERSION = 1;

  /// In meters, for integer depth. Floating-point depth may also have a `depthUnit` of 1.
  static final double MAX_DEPTH_UNIT = 0.1;

  /// Maximum offset of the principal point from the image center, as a fraction of the image size.
  /// Real cameras are within 0.05; intrinsics for a different resolution are at 0.125 or more.
  private static final double MAX_CENTER_OFFSET = 0.1;

  /// The maximum offset if the file specifies the size, which rules out a resolution mismatch.
  private static final double MAX_CENTER_OFFSET_WITH_SIZE = 0.25;

  /// As a fraction of the image width: a field of view of 157 degrees.
  private static final double MIN_FOCAL_LENGTH = 0.1;

  private static final List<Vector3> BASIS_VECTORS =
      List.of(new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1));

  /// Intrinsics whose width and height are optional and default to the image size.
  ///
  /// @param width 0 if unspecified, as is `height`
  /// @param isCropped whether the images are crops of larger ones, which disables the plausibility
  ///   check
  record PartialIntrinsics(
      int width,
      int height,
      double fx,
      double fy,
      double cx,
      double cy,
      Distortion distortion,
      boolean isCropped) {
    static PartialIntrinsics of(Intrinsics k) {
      boolean isCropped = !isPlausible(k, MAX_CENTER_OFFSET_WITH_SIZE);
      return new PartialIntrinsics(
          k.width(), k.height(), k.fx(), k.fy(), k.cx(), k.cy(), k.distortion(), isCropped);
    }

    static PartialIntrinsics read(Options options) {
      Distortion distortion = Distortion.NONE;
      if (options.value("distortion").isPresent()) {
        Options distortionSection = options.section("distortion");
        distortion =
            new Distortion(
                Distortion.DistortionModel.parse(distortionSection.text("model")),
                JsonFiles.readNumbers(distortionSection, "coefficients", 5));
      }
      return new PartialIntrinsics(
          options.integer("width", 0, 0, 65535),
          options.integer("height", 0, 0, 65535),
          readNumber(options, "fx", 1, 1e6),
          readNumber(options, "fy", 1, 1e6),
          readNumber(options, "cx", -1e6, 1e6),
          readNumber(options, "cy", -1e6, 1e6),
          distortion,
          options.flag("cropped", false));
    }

    /// Returns the intrinsics for `imageFile`, whose `size` must match any specified size.
    Intrinsics resolveForImage(Path imageFile, ImageSize size) {
      if ((width != 0 && width != size.width()) || (height != 0 && height != size.height())) {
        throw new BadInputException(
            "%s: the image is %d x %d, but camera.json specifies %d x %d"
                .formatted(imageFile, size.width(), size.height(), width, height));
      }
      Intrinsics intrinsics =
          new Intrinsics(size.width(), size.height(), fx, fy, cx, cy, distortion);
      double maxOffset =
          width == 0 || height == 0 ? MAX_CENTER_OFFSET : MAX_CENTER_OFFSET_WITH_SIZE;
      if (!isCropped && !isPlausible(intrinsics, maxOffset)) {
        throw new BadInputException(
            ("%s: camera.json's fx %s, fy %s, cx %s and cy %s are implausible for an image of %d x %d pixels; they must be in pixels"
                    + " at this size, with cx and cy near the center, unless \"cropped\" is true")
                .formatted(imageFile, fx, fy, cx, cy, size.width(), size.height()));
      }
      return intrinsics;
    }

    private static boolean isPlausible(Intrinsics intrinsics, double maxOffset) {
      boolean isSwapped =
          !isCentered(intrinsics, intrinsics.cx(), intrinsics.cy(), MAX_CENTER_OFFSET)
              && isCentered(intrinsics, intrinsics.cy(), intrinsics.cx(), MAX_CENTER_OFFSET);
      return !isSwapped
          && isCentered(intrinsics, intrinsics.cx(), intrinsics.cy(), maxOffset)
          && Math.min(intrinsics.fx(), intrinsics.fy()) >= MIN_FOCAL_LENGTH * intrinsics.width();
    }

    private static boolean isCentered(Intrinsics intrinsics, double x, double y, double maxOffset) {
      // A tolerance of 1 pixel covers both pixel-center conventions.
      return Math.abs(x - intrinsics.width() / 2.0) <= maxOffset * intrinsics.width() + 1
          && Math.abs(y - intrinsics.height() / 2.0) <= maxOffset * intrinsics.height() + 1;
    }

    void putJsonFields(Map<String, Object> json) {
      json.put("width", width);
      json.put("height", height);
      json.put("fx", fx);
      json.put("fy", fy);
      json.put("cx", cx);
      json.put("cy", cy);
      if (isCropped) {
        json.put("cropped", true);
      }
      if (!distortion.equals(Distortion.NONE)) {
        var section =
            Map.of("model", distortion.model().toKey(), "coefficients", distortion.coefficients());
        json.put("distortion", new TreeMap<>(section));
      }
    }
  }

  static CameraFile of(Intrinsics colorIntrinsics, @Nullable DepthImage depthImage) {
    PartialIntrinsics color = PartialIntrinsics.of(colorIntrinsics);
    if (depthImage == null || depthImage.isAlignedTo(colorIntrinsics)) {
      return new CameraFile(
          color, depthImage == null ? 0 : depthImage.depthScale(), null, Pose.IDENTITY);
    }
    return new CameraFile(
        color,
        depthImage.depthScale(),
        PartialIntrinsics.of(depthImage.intrinsics()),
        depthImage.depthToColor());
  }

  static CameraFile read(RgbdDirectoryLayout layout) {
    return JsonFiles.readObject(
        layout.getCameraFile(), options -> parse(options, layout.hasDepth()));
  }

  private static CameraFile parse(Options options, boolean hasDepth) {
    if (options.integer("version", FORMAT_VERSION) > FORMAT_VERSION) {
      throw new BadInputException("the directory was written by a newer LotusPick");
    }
    PartialIntrinsics color = PartialIntrinsics.read(options);
    double depthUnit =
        options.value("depthUnit").isPresent() || hasDepth ? readDepthUnit(options) : 0;
    if (options.value("depthCamera").isEmpty()) {
      return new CameraFile(color, depthUnit, null, Pose.IDENTITY);
    }
    Options depth = options.section("depthCamera");
    return new CameraFile(color, depthUnit, PartialIntrinsics.read(depth), readExtrinsics(depth));
  }

  void write(RgbdDirectoryLayout layout) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("version", FORMAT_VERSION);
    colorIntrinsics.putJsonFields(json);
    if (depthUnit > 0) {
      json.put("depthUnit", depthUnit);
    }
    if (depthIntrinsics != null) {
      Map<String, Object> depthSection = new LinkedHashMap<>();
      depthIntrinsics.putJsonFields(depthSection);
      depthSection.put(
          "rotation",
          BASIS_VECTORS.stream()
              .flatMap(axis -> depthToColor.orientation().apply(axis).toList().stream())
              .toList());
      depthSection.put("translation", depthToColor.position().toList());
      json.put("depthCamera", depthSection);
    }
    AtomicFile.write(
        layout.getCameraFile(),
        JsonFiles.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(json) + "\n");
  }

  private static double readDepthUnit(Options options) {
    double depthUnit = JsonFiles.readNumbers(options, "depthUnit", 1).getFirst();
    if (depthUnit < 1e-6 || (depthUnit > MAX_DEPTH_UNIT && depthUnit != 1)) {
      throw options.invalid("depthUnit", "the meters per raw depth value, such as 0.001");
    }
    return depthUnit;
  }

  /// Reads librealsense's format: a column-major rotation matrix and a translation in meters.
  private static Pose readExtrinsics(Options options) {
    List<Double> matrix = JsonFiles.readNumbers(options, "rotation", 9);
    List<Vector3> axes = JsonFiles.toVectors(matrix);
    Rotation rotation = Rotation.fromAxes(axes.get(0), axes.get(1), axes.get(2));
    if (IntStream.range(0, 3)
        .anyMatch(i -> rotation.apply(BASIS_VECTORS.get(i)).distanceTo(axes.get(i)) > 0.01)) {
      throw options.invalid("rotation", "a rotation matrix in column-major order");
    }
    Vector3 translation =
        JsonFiles.toVectors(JsonFiles.readNumbers(options, "translation", 3)).getFirst();
    if (translation.norm() > 1) {
      throw options.invalid("translation", "in meters, with a norm of at most 1 m");
    }
    return new Pose(translation, rotation);
  }

  private static double readNumber(Options options, String key, double min, double max) {
    return options.number(key, JsonFiles.readNumbers(options, key, 1).getFirst(), min, max);
  }
}
