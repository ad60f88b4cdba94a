package org.lotuspick.commands.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.HandEyeCalibration.CameraMount;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.part.Options;
import org.lotuspick.calibration.BoardObservation;
import org.lotuspick.calibration.BoardScale;
import org.lotuspick.calibration.Chessboard;
import org.lotuspick.calibration.HandEyeSolution;
import org.lotuspick.localization.CalibrationFile;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "calibrate",
    summary = "Solve the hand-eye calibration from chessboard images",
    example = "calibrate boards --board 9x6 --square 0.025 --mount arm --out calibration.json")
public final class CalibrateCommand implements Command {
  private static final Pattern BOARD_SIZE_PATTERN =
      Pattern.compile("(\\d{1,3}) *[xX×] *(\\d{1,3})");

  @Mixin private SourceOptions sourceOptions;

  @Option(
      names = "--board",
      required = true,
      paramLabel = "NxM",
      description = "The inner corners along each side, such as 9x6.")
  private String boardSize = "";

  @Option(
      names = "--square",
      required = true,
      paramLabel = "METERS",
      description = "The side length of a printed square.")
  private double squareSize;

  @Option(
      names = "--mount",
      paramLabel = "MOUNT",
      description =
          "arm (the default) for eye-in-hand; fixed for eye-to-hand, with the board on the arm.")
  private CameraMount mount = CameraMount.ARM;

  @Option(
      names = "--tolerance",
      paramLabel = "METERS",
      description = "The maximum residual. Default: ${DEFAULT-VALUE}.")
  private double tolerance = HandEyeSolution.DEFAULT_TOLERANCE;

  @Option(
      names = "--base-frame",
      paramLabel = "NAME",
      description =
          "The frame that the arm poses are in, such as base for a UR pendant's. Default: the one that the source states.")
  private @Nullable String baseFrame;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "The calibration file to write.")
  private Path outputFile = Path.of("");

  /// The solved calibration and its residual.
  ///
  /// @param camera the camera pose in the flange frame, or in the base frame for a fixed camera
  public record CalibrationResult(
      String file,
      @Nullable String baseFrame,
      Map<String, List<Double>> camera,
      HandEyeSolution.Residual residual,
      BoardScale scale) {}

  @Activate
  public CalibrateCommand(@Reference SourceFactory sourceFactory) {
    sourceOptions = new SourceOptions(sourceFactory);
  }

  @Override
  public CalibrationResult run(Invocation invocation) throws InterruptedException {
    Matcher matcher = BOARD_SIZE_PATTERN.matcher(boardSize);
    if (!matcher.matches()) {
      throw new BadInputException(
          "--board must count the inner corners, such as 9x6, not '%s'".formatted(boardSize));
    }
    Chessboard board =
        new Chessboard(
            Integer.parseInt(matcher.group(1)), Integer.parseInt(matcher.group(2)), squareSize);
    Path inputPath = Path.of(sourceOptions.resolveName(invocation));
    CalibrationFile.requireReplaceable(outputFile, inputPath);
    Progress progress = invocation.progress();
    List<BoardObservation> observations = new ArrayList<>();
    Options options = sourceOptions.parseOverrides("calibrate", Map.of());
    sourceOptions.forEachFrame(
        options,
        invocation,
        frame -> {
          updateBaseFrame(frame);
          String notice = frame.name() + ": skipped: not all board corners were detected";
          detectBoard(frame, board).ifPresentOrElse(observations::add, () -> progress.note(notice));
        });
    HandEyeSolution solution = HandEyeSolution.solve(observations, board, mount);
    HandEyeSolution.Residual residual = solution.residual();
    solution.requireAccurate(tolerance);
    Pose cameraPose = solution.calibration().cameraPose();
    CalibrationFile.writeCalibration(
        outputFile, inputPath, new HandEyeCalibration(mount, cameraPose, baseFrame), residual);
    if (baseFrame == null) {
      progress.note(
          "the arm poses have no base frame, so ROS sinks will assume base_link; for a UR pendant's poses, pass --base-frame base");
    }
    return new CalibrationResult(
        outputFile.toString(), baseFrame, cameraPose.toMap(), residual, solution.scale());
  }

  private void updateBaseFrame(Frame frame) {
    if (baseFrame == null) {
      baseFrame = frame.baseFrame();
    } else if (frame.baseFrame() != null && !baseFrame.equals(frame.baseFrame())) {
      throw new BadInputException(
          "%s: its baseFrame is '%s', but --base-frame or an earlier image names '%s'"
              .formatted(frame.name(), frame.baseFrame(), baseFrame));
    }
  }

  private static Optional<BoardObservation> detectBoard(Frame frame, Chessboard board) {
    Intrinsics intrinsics = frame.camera();
    Pose armPose = frame.armPose();
    if (intrinsics == null) {
      throw new BadInputException(
          frame.name()
              + ": the camera's intrinsics are unknown; use a directory with images/ and camera.json");
    }
    if (armPose == null) {
      throw new BadInputException(
          frame.name() + ": it has no armPose, which belongs in frames/NAME.json");
    }
    try {
      return board
          .findPose(frame.colour(), intrinsics)
          .map(boardPose -> new BoardObservation(frame.name(), armPose, boardPose));
    } catch (LinkageError e) {
      throw new BadInputException(
          "OpenCV's calibration module cannot be loaded; on Linux it needs GTK 2 (the package libgtk2.0-0), though no display",
          e);
    }
  }
}
