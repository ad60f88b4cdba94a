package org.lotuspick.filesources.internal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.lotuspick.imaging.ImageCodec;

/// The file paths of an RGB-D directory. The files of one frame share a frame name.
record RgbdDirectoryLayout(Path root) {

  /// Whether `directory` is the `depth/` of an RGB-D directory, and so contains no color images.
  static boolean isDepthDirectory(Path directory) {
    Path absolutePath = directory.toAbsolutePath().normalize();
    return absolutePath.endsWith("depth")
        && new RgbdDirectoryLayout(absolutePath.resolveSibling("")).isRgbd();
  }

  /// Finds the RGB-D directory whose `images/` contains `imageFile`, if it has a `camera.json`.
  static Optional<RgbdDirectoryLayout> findEnclosingLayout(Path imageFile) {
    return Stream.iterate(imageFile.toAbsolutePath().normalize(), Objects::nonNull, Path::getParent)
        .filter(directory -> directory.endsWith("images"))
        .map(imageDirectory -> new RgbdDirectoryLayout(imageDirectory.resolveSibling("")))
        .filter(layout -> Files.exists(layout.getCameraFile()))
        .findFirst();
  }

  /// Returns the path of `imageFile` relative to `images/`, without its extension.
  String getFrameName(Path imageFile) {
    return getImageDirectory()
        .toAbsolutePath()
        .normalize()
        .relativize(imageFile.toAbsolutePath().normalize())
        .resolveSibling(ImageCodec.getFileStem(imageFile))
        .toString();
  }

  /// Whether the directory contains more than images. True with `depth/` but no `camera.json`, so
  /// that the missing file is reported.
  boolean isRgbd() {
    return Files.isDirectory(getImageDirectory())
        && (Files.exists(getCameraFile())
            || hasDepth()
            || Files.isDirectory(root.resolve("frames")));
  }

  boolean hasDepth() {
    return Files.isDirectory(root.resolve("depth"));
  }

  Path getCameraFile() {
    return root.resolve("camera.json");
  }

  Path getDatasetConfigFile() {
    return root.resolve("data.yaml");
  }

  Path getImageDirectory() {
    return root.resolve("images");
  }

  Path getDepthFile(String frameName) {
    return root.resolve("depth").resolve(frameName + ".png");
  }

  Path getMetadataFile(String frameName) {
    return root.resolve("frames").resolve(frameName + ".json");
  }

  Path getLabelFile(String frameName) {
    return root.resolve("labels").resolve(frameName + ".txt");
  }

  Path getGroundTruthFile(String frameName) {
    return root.resolve("truth").resolve(frameName + ".json");
  }
}
