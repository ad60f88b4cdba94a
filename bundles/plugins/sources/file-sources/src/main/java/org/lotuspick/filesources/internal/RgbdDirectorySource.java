package org.lotuspick.filesources.internal;

import java.io.File;
import java.nio.file.Path;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.part.PluginRegistry;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Streams the frames of an RGB-D directory once, in file name order.
@Component
@Part(name = "rgbd-folder", summary = "A directory with images/, depth/ and camera.json")
public final class RgbdDirectorySource implements FrameSource {
  private final PluginRegistry registry;

  @Activate
  public RgbdDirectorySource(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public boolean accepts(String source) {
    return new File(source).isDirectory() && new RgbdDirectoryLayout(Path.of(source)).isRgbd();
  }

  @Override
  public FrameStream open(String source, Options options) {
    RgbdDirectoryLayout layout = new RgbdDirectoryLayout(Path.of(source));
    return new ImageFileStream(
        layout.root(), layout.getImageDirectory(), new RgbdReader(layout, registry)::readFrame);
  }
}
