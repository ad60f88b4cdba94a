package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.localization.internal.DefaultSourceFactory;
import org.lotuspick.testkit.TestParts;

final class SourceFactoryTest {
  private record StubSource(boolean isCamera) implements FrameSource {
    @Override
    public boolean accepts(String source) {
      return !isCamera || source.equals("realsense");
    }

    @Override
    public FrameStream open(String source, Options options) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void prefersCameraToDirectoryOfSameName(@TempDir Path directory) throws IOException {
    Files.createDirectory(directory.resolve("realsense"));
    SourceFactory factory =
        new DefaultSourceFactory(
            TestParts.of()
                .addPart(FrameSource.class, "images", new StubSource(false))
                .addPart(FrameSource.class, "realsense", new StubSource(true)));

    assertThat(factory.isCamera(factory.resolveSource("realsense", directory))).isTrue();
    String directorySource = factory.resolveSource("./realsense", directory);
    assertThat(Path.of(directorySource)).isDirectory();
    assertThat(factory.isCamera(directorySource)).isFalse();
  }
}
