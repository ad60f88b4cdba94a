package org.lotuspick.pipeline;

import static org.lotuspick.prediction.DetectorSettings.PREDICTION_DEFAULTS;

import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.PoseSource;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.prediction.BackendConfig;

/// The keys of the robot's configuration file, except those of its parts.
public final class PipelineSchema {
  static final int CURRENT_VERSION = 1;

  static final OptionSpec<Integer> VERSION =
      OptionSpec.integer("version", "The version of the file format.").withDefault(CURRENT_VERSION);
  static final OptionSpec<String> SOURCE_NAME =
      OptionSpec.text(OptionSpec.USE_KEY, "A camera's name, pond, or the path of a recording.")
          .withDefault("realsense");
  public static final OptionSpec<Options> SOURCE =
      OptionSpec.section("source", "The source of the frames.", SOURCE_NAME)
          .withRole(FrameSource.class);
  static final OptionSpec<String> POSE_SOURCE_NAME =
      OptionSpec.text(OptionSpec.USE_KEY, "A rosbridge URL, or the path of a trajectory file.")
          .withDefault("ws://localhost:9090");
  public static final OptionSpec<Options> POSES =
      OptionSpec.section(
              "poses",
              "The source of the arm's poses; without it, the frames' own are used.",
              POSE_SOURCE_NAME)
          .withRole(PoseSource.class);

  static final OptionSpec<String> MODEL =
      OptionSpec.text("model", "The model file.")
          .withDefaultText("the bundled model, except for a live camera");
  static final OptionSpec<Double> CONFIDENCE =
      OptionSpec.number("confidence", 0, 1, "The confidence threshold.")
          .withDefault(PREDICTION_DEFAULTS.confidenceThreshold());
  static final OptionSpec<Double> NMS_IOU =
      OptionSpec.number("nmsIou", 0, 1, "The IoU threshold of non-maximum suppression (NMS).")
          .withDefault(PREDICTION_DEFAULTS.iouThreshold());
  static final OptionSpec<Integer> IMAGE_SIZE =
      OptionSpec.integer(
              "size",
              0,
              Integer.MAX_VALUE,
              "The longer side of the network's input; 0 for the model's own.")
          .withUnit("pixels")
          .withDefault(PREDICTION_DEFAULTS.imageSize());
  static final OptionSpec<String> ENGINE =
      OptionSpec.text("engine", "The inference engine.")
          .withRole(Engine.class)
          .withDefault(BackendConfig.AUTO_ENGINE);
  static final OptionSpec<String> DEVICE =
      OptionSpec.text("device", "The device: auto, cpu, cuda or cuda:N.")
          .withDefault(Device.AUTO.name());
  static final OptionSpec<String> PRECISION =
      OptionSpec.choice(
              "precision",
              Stream.of(Precision.values()).map(String::valueOf).toList(),
              "The floating-point precision.")
          .withDefault(Precision.AUTO.toString());

  static final OptionSpec<List<String>> FRUIT_CLASSES =
      OptionSpec.texts("fruit", "The classes to pick.").withDefaultText("all but the stalk class");
  static final OptionSpec<String> STALK_CLASS =
      OptionSpec.text("stalk", "The stalk class.").withDefaultText("found by name");
  static final OptionSpec<String> CALIBRATION =
      OptionSpec.text(
          "calibration",
          "A hand-eye calibration file; targets are then in the robot's base frame.");
  static final OptionSpec<Double> MAX_AGE =
      OptionSpec.number(
              "maxAge", 0.01, 600, "The time from capture after which a live frame is stale.")
          .withUnit("s")
          .withDefault(1.0);
  static final OptionSpec<Double> CAMERA_TIMEOUT =
      OptionSpec.number(
              "cameraTimeout",
              0.01,
              600,
              "The time without a frame after which the camera is reopened.")
          .withUnit("s")
          .withDefault(2.0);
  static final OptionSpec<Options> SINKS =
      OptionSpec.parts(
          "sinks",
          TargetSink.class,
          "A list of sinks, or a section for each, in which use may name the part.");

  public static final List<OptionSpec<?>> OPTIONS =
      List.of(
          VERSION,
          SOURCE,
          MODEL,
          CONFIDENCE,
          NMS_IOU,
          IMAGE_SIZE,
          ENGINE,
          DEVICE,
          PRECISION,
          FRUIT_CLASSES,
          STALK_CLASS,
          LocalizationStrategy.SCHEMA,
          CALIBRATION,
          POSES,
          MAX_AGE,
          CAMERA_TIMEOUT,
          SINKS);

  private PipelineSchema() {}
}
