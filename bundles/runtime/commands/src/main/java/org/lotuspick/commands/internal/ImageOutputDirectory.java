package org.lotuspick.commands.internal;

import java.io.File;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.support.io.Output;

/// Saves annotated images. Each overwrites only the same command's output for the same frame.
final class ImageOutputDirectory {
  private final @Nullable Path directory;
  private final String suffix;
  private final String commandName;
  private final List<?> sourceInputs;
  private final Set<String> usedNames = new HashSet<>();

  /// @param directory null to render and save nothing
  /// @param sourceInputs identifies the source, for frames that are not files
  ImageOutputDirectory(
      @Nullable Path directory, String suffix, String commandName, List<?> sourceInputs) {
    this.directory = directory;
    this.suffix = suffix;
    this.commandName = commandName;
    this.sourceInputs = sourceInputs;
  }

  /// Returns the frame's name, sanitized for use as a file name and without an extension.
  static String getFileStem(Frame frame) {
    String fileName =
        frame.name().replaceFirst("(?s).*[/\\\\]", "").replaceAll("[<>:\"|?*\\p{Cntrl}]", "_");
    return ImageCodec.isImage(Path.of(fileName))
        ? ImageCodec.getFileStem(Path.of(fileName))
        : fileName;
  }

  void saveImage(Frame frame, Supplier<Image> renderer) {
    if (directory == null) {
      return;
    }
    String stem = getFileStem(frame);
    String name = stem;
    for (int copyNumber = 2; !usedNames.add(name.toLowerCase(Locale.ROOT)); copyNumber++) {
      name = stem + "-" + copyNumber;
    }
    List<?> inputs =
        new File(frame.name()).isFile() ? List.of(Path.of(frame.name())) : sourceInputs;
    new Output(commandName, inputs)
        .writeJpeg(
            directory.resolve(name + suffix + ".jpg"), ImageCodec.encode(renderer.get(), "jpg"));
  }
}
