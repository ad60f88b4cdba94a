package org.lotuspick.filesources.internal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;

/// Reads the frames of one RGB-D directory: color, depth, metadata and ground truth.
final class RgbdReader {
  private final RgbdDirectoryLayout layout;
  private final @Nullable CameraFile cameraFile;
  private final Optional<RgbdLabelFiles> labelFiles;
  private final DepthIndex depthIndex;

  RgbdReader(RgbdDirectoryLayout layout, PluginRegistry registry) {
    this.layout = layout;
    cameraFile =
        layout.hasDepth() || Files.exists(layout.getCameraFile()) ? CameraFile.read(layout) : null;
    labelFiles = RgbdLabelFiles.read(layout, registry);
    depthIndex = new DepthIndex(layout);
  }

  Frame readFrame(Path imageFile) {
    String frameName = layout.getFrameName(imageFile);
    Image colorImage = ImageCodec.read(imageFile);
    Intrinsics intrinsics = null;
    DepthImage depthImage = null;
    if (cameraFile != null) {
      ImageSize size = new ImageSize(colorImage.width(), colorImage.height());
      intrinsics = cameraFile.colorIntrinsics().resolveForImage(imageFile, size);
      if (layout.hasDepth()) {
        depthImage =
            DepthFile.readDepthImage(depthIndex.findDepthFile(frameName), cameraFile, intrinsics);
      }
    }
    Path truthFile = layout.getGroundTruthFile(frameName);
    GroundTruth groundTruth =
        labelFiles
            .flatMap(files -> files.findGroundTruth(imageFile, layout.getLabelFile(frameName)))
            .map(labels -> GroundTruthFile.readGroundTruth(truthFile, labels, colorImage))
            .orElse(null);
    return FrameMetadataFile.readMetadata(
        layout.getMetadataFile(frameName),
        new Frame(
            imageFile.toString(), colorImage, intrinsics, depthImage, null, null, groundTruth));
  }
}
