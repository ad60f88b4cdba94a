package org.lotuspick.video.internal;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.imaging.ImageCodec;
import org.osgi.service.component.annotations.Component;

/// Opens a video file as a frame stream.
@Component
@Part(name = "video", summary = "A video file: MP4, MOV, MKV, WebM or AVI")
public final class VideoSource implements FrameSource {
  private static final Pattern FILE_NAME_PATTERN =
      Pattern.compile("(?is).*\\.(mp4|m4v|mov|mkv|webm|avi)");

  @Override
  public boolean accepts(String source) {
    return FILE_NAME_PATTERN.matcher(source).matches() && new File(source).isFile();
  }

  @Override
  public FrameStream open(String source, Options options) {
    Path file = Path.of(source);
    VideoDecoder decoder = new VideoDecoder();
    try {
      decoder.open(file);
      return new VideoFrameStream(file, decoder);
    } catch (IOException e) {
      decoder.close();
      throw BadInputException.of(file, e);
    }
  }

  private static final class VideoFrameStream implements FrameStream {
    private final Path file;
    private final VideoDecoder decoder;
    private int frameIndex;
    private boolean isEnded;

    VideoFrameStream(Path file, VideoDecoder decoder) {
      this.file = file;
      this.decoder = decoder;
    }

    @Override
    public boolean live() {
      return false;
    }

    @Override
    public Optional<Frame> next(Duration timeout) {
      try {
        isEnded = isEnded || !decoder.decodeNextFrame();
        if (isEnded) {
          return Optional.empty();
        }
        String name =
            String.format(Locale.ROOT, "%s-%06d", ImageCodec.getFileStem(file), frameIndex);
        Frame frame = Frame.of(name, decoder.getImage());
        frameIndex++;
        return Optional.of(decoder.getTimestamp().map(frame::withTime).orElse(frame));
      } catch (IOException e) {
        isEnded = true;
        throw new BadInputException(
            "%s: frame %d: %s".formatted(file, frameIndex, e.getMessage()), e);
      }
    }

    @Override
    public boolean ended() {
      return isEnded;
    }

    @Override
    public void close() {
      decoder.close();
    }
  }
}
