package org.lotuspick.video.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Image;

/// `turned.mp4` was generated with FFmpeg: five H.264 frames of 64 x 32 at 10 fps. The left half is
/// red, green increases by 40 per frame, and the display matrix specifies a clockwise rotation, as
/// in phone recordings.
class VideoSourceTest {
  @TempDir Path directory;

  private static byte[] readTestVideo() throws IOException {
    try (InputStream in = VideoSourceTest.class.getResourceAsStream("/turned.mp4")) {
      return in.readAllBytes();
    }
  }

  private List<Frame> readFrames(byte[] bytes) throws IOException, InterruptedException {
    List<Frame> frames = new ArrayList<>();
    String file = Files.write(directory.resolve("row 1.MP4"), bytes).toString();
    assertThat(new VideoSource().accepts(file)).isTrue();
    try (FrameStream stream = new VideoSource().open(file, Options.none())) {
      while (!stream.ended()) {
        stream.next(Duration.ZERO).ifPresent(frames::add);
      }
    }
    return frames;
  }

  @Test
  void decodesEachFrameOnceWithRotationAndTimestamp() throws Exception {
    List<Frame> frames = readFrames(readTestVideo());
    assertThat(frames)
        .map(frame -> frame.time().toEpochMilli())
        .containsExactly(0L, 100L, 200L, 300L, 400L);
    for (int i = 0; i < frames.size(); i++) {
      Image image = frames.get(i).colour();
      assertThat(List.of(image.width(), image.height())).containsExactly(32, 64);
      assertThat(image.rgb()[0] & 255).isCloseTo(200, within(8));
      assertThat(image.rgb()[1] & 255).isCloseTo(40 * i, within(8));
      assertThat(image.rgb()[image.rgb().length - 3] & 255).isLessThan(8);
    }
  }

  @Test
  void rejectsFileTruncatedAtAnyOffset() throws IOException {
    byte[] originalBytes = readTestVideo();
    for (int length = 0; length < originalBytes.length; length += 7) {
      byte[] truncatedBytes = Arrays.copyOf(originalBytes, length);
      assertThatThrownBy(() -> readFrames(truncatedBytes), "truncated at %d", length)
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("row 1.MP4");
    }
  }

  @Test
  void rejectsPlaylistWithVideoExtension() throws IOException {
    Files.write(directory.resolve("other.mp4"), readTestVideo());
    assertThatThrownBy(() ->
            readFrames("ffconcat version 1.0\nfile other.mp4\n".getBytes(StandardCharsets.UTF_8)))
        .hasMessageContaining("not a complete MP4");
  }
}
