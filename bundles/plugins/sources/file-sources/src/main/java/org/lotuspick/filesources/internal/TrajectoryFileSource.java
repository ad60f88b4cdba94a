package org.lotuspick.filesources.internal;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseSource;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.support.pick.PoseBuffer;
import org.osgi.service.component.annotations.Component;

/// Reads end-effector poses from a text file, one per row: a TUM trajectory or a CSV export.
@Component
@Part(
    name = "recorded",
    summary = "End-effector poses from a trajectory file: time x y z qx qy qz qw")
public final class TrajectoryFileSource implements PoseSource {
  private static final long MAX_BYTES = 1L << 28;

  private record FilePoseStream(PoseBuffer poseBuffer, Optional<String> baseFrame)
      implements PoseStream {

    @Override
    public Optional<Pose> at(Instant time) {
      return poseBuffer.at(time);
    }
  }

  private static final OptionSpec<Double> MAX_GAP =
      OptionSpec.number(
              "longestGap", 0, 3600, "The maximum time between two poses that are interpolated.")
          .withUnit("s")
          .withDefault(0.5);
  private static final OptionSpec<String> ENCODING =
      OptionSpec.text("encoding", "The file's text encoding.").withDefault("UTF-8");
  private static final OptionSpec<String> BASE_FRAME =
      OptionSpec.text("baseFrame", "The name of the frame that the poses are in.")
          .withDefaultText("the calibration's");
  private static final OptionSpec<String> UNIT =
      OptionSpec.choice("unit", List.of("m", "cm", "mm"), "The unit of the positions.")
          .withDefaultText("the header's, or else m");

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(MAX_GAP, ENCODING, BASE_FRAME, UNIT);
  }

  @Override
  public boolean accepts(String source) {
    return new File(source).isFile();
  }

  @Override
  public PoseStream open(String source, Options options) {
    Duration maxGap = Duration.ofMillis(Math.round(1000 * options.get(MAX_GAP)));
    Optional<String> baseFrame = options.find(BASE_FRAME);
    PoseTable table = new PoseTable(options.find(UNIT).orElse(""));
    Path file = Path.of(source);
    try {
      String text = readText(file, getEncoding(options));
      TableRow.forEach(text, PoseColumns.COLUMN_NAMES.size(), row -> addRow(table, row, file));
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
    if (table.getPoses().isEmpty()) {
      throw new BadInputException(
          file
              + ": the file contains no poses; expected rows of "
              + String.join(" ", PoseColumns.COLUMN_NAMES));
    }
    PoseBuffer poseBuffer = new PoseBuffer(maxGap, Integer.MAX_VALUE);
    table.getPoses().forEach(poseBuffer::addPose);
    return new FilePoseStream(poseBuffer, baseFrame);
  }

  private static void addRow(PoseTable table, TableRow row, Path file) {
    try {
      table.addRow(row);
    } catch (IllegalArgumentException | BadInputException e) {
      throw new BadInputException("%s:%d: %s".formatted(file, row.lineNumber(), e.getMessage()), e);
    }
  }

  private static Charset getEncoding(Options options) {
    try {
      return Charset.forName(options.get(ENCODING));
    } catch (IllegalArgumentException _) {
      throw options.invalid(ENCODING, "a charset such as UTF-8, UTF-16 or GBK");
    }
  }

  /// Undecodable bytes are tolerated in a title or a comment, and are a parse error in a number.
  private static String readText(Path file, Charset encoding) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw new FileFormatException("the pose file exceeds the limit of 256 MiB");
    }
    String text = new String(Files.readAllBytes(file), encoding);
    if (text.contains("\0")) {
      throw new FileFormatException(
          "not %s text; set poses.encoding, such as to UTF-16".formatted(encoding));
    }
    // Word processors insert no-break spaces and Unicode minus signs.
    return text.replace("\uFEFF", "").replace('\u00A0', ' ').replace('\u2212', '-');
  }
}
