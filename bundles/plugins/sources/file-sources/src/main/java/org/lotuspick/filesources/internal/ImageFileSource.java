package org.lotuspick.filesources.internal;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.imaging.ImageCodec;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Reads image files as frames, with depth, timestamp and pose for those in an RGB-D directory.
@Component
@Part(name = "photos", summary = "An image, or a directory of images")
public final class ImageFileSource implements FrameSource {
  private final PluginRegistry registry;

  @Activate
  public ImageFileSource(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public boolean accepts(String source) {
    File file = new File(source);
    return file.isDirectory()
        ? !new RgbdDirectoryLayout(file.toPath()).isRgbd()
        : file.isFile() && ImageCodec.isImage(file.toPath());
  }

  @Override
  public FrameStream open(String source, Options options) {
    Path path = Path.of(source);
    Map<RgbdDirectoryLayout, RgbdReader> readersByLayout = new HashMap<>();
    return new ImageFileStream(
        path,
        path,
        file ->
            RgbdDirectoryLayout.findEnclosingLayout(file)
                .map(layout ->
                    readersByLayout.computeIfAbsent(layout, _ -> new RgbdReader(layout, registry)))
                .map(reader -> reader.readFrame(file))
                .orElseGet(() -> Frame.of(file.toString(), ImageCodec.read(file))));
  }
}
