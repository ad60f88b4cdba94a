package org.lotuspick.filesources.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameRecorder;
import org.lotuspick.api.part.Part;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.support.io.Directories;
import org.osgi.service.component.annotations.Component;

/// Writes frames losslessly to an RGB-D directory, numbered from 000000.
@Component
@Part(
    name = "rgbd-folder",
    summary =
        "Saves frames with their depth, timestamps, end-effector poses, labels and ground truth")
public final class RgbdDirectoryRecorder implements FrameRecorder {
  @Override
  public Recording start(Path outputDirectory) {
    Directories.requireAbsentOrEmpty(outputDirectory);
    try {
      Files.createDirectories(outputDirectory);
    } catch (IOException e) {
      throw BadInputException.of(outputDirectory, e);
    }
    return new DirectoryRecording(new RgbdDirectoryLayout(outputDirectory));
  }

  private static final class DirectoryRecording implements Recording {
    private final RgbdDirectoryLayout layout;
    private @Nullable CameraFile firstCameraFile;
    private @Nullable List<String> classNames;
    private int frameCount;

    DirectoryRecording(RgbdDirectoryLayout layout) {
      this.layout = layout;
    }

    @Override
    public void add(Frame frame) {
      CameraFile cameraFile =
          frame.camera() == null ? null : CameraFile.of(frame.camera(), frame.depth());
      if (frameCount == 0 && cameraFile != null) {
        cameraFile.write(layout);
        firstCameraFile = cameraFile;
      } else if (!Objects.equals(cameraFile, firstCameraFile)) {
        throw new BadInputException(
            frame.name()
                + ": the camera parameters changed, but an RGB-D directory supports only one camera");
      }
      String frameName = String.format(Locale.ROOT, "%06d", frameCount);
      if (frame.depth() != null) {
        DepthFile.writeDepthImage(layout.getDepthFile(frameName), frame.depth());
      }
      FrameMetadataFile.writeMetadata(layout.getMetadataFile(frameName), frame);
      if (frame.truth() != null) {
        if (classNames == null) {
          classNames = frame.truth().classes();
          RgbdLabelFiles.writeClassNames(layout, classNames);
        } else if (!classNames.equals(frame.truth().classes())) {
          throw new BadInputException(
              frame.name()
                  + ": the class names changed, but an RGB-D directory supports only one class list");
        }
        RgbdLabelFiles.writeLabels(layout.getLabelFile(frameName), frame.truth(), frame.colour());
        GroundTruthFile.writeGroundTruth(layout.getGroundTruthFile(frameName), frame.truth());
      }
      // The color image is written last, so that readers never list an incomplete frame.
      ImageCodec.write(layout.getImageDirectory().resolve(frameName + ".png"), frame.colour());
      frameCount++;
    }

    @Override
    public void close() {}
  }
}
