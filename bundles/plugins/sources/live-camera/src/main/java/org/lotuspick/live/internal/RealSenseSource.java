package org.lotuspick.live.internal;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.realsense.StreamConfig;
import org.osgi.service.component.annotations.Component;

/// `realsense` opens any connected camera, and `realsense:SERIAL` the one with that serial number.
@Component
@Part(name = "realsense", summary = "A live RealSense camera: 'realsense' or 'realsense:SERIAL'")
public final class RealSenseSource implements FrameSource {
  private static final Pattern SOURCE_PATTERN = Pattern.compile("realsense(?::(?=\\w)|$)(\\w*)");
  private static final int MAX_DEPTH_WIDTH = 1280;

  private static final int MAX_DEPTH_HEIGHT = 720;

  private static final OptionSpec<Integer> WIDTH =
      OptionSpec.integer("width", "The color image's width.").withUnit("pixels").withDefault(1280);
  private static final OptionSpec<Integer> HEIGHT =
      OptionSpec.integer("height", "The color image's height.").withUnit("pixels").withDefault(720);
  private static final OptionSpec<Integer> FRAME_RATE =
      OptionSpec.integer("rate", "The frame rate.").withUnit("Hz").withDefault(30);
  private static final OptionSpec<Integer> DEPTH_WIDTH =
      OptionSpec.integer("depthWidth", "The depth image's width.")
          .withUnit("pixels")
          .withDefaultText("width, up to " + MAX_DEPTH_WIDTH);
  private static final OptionSpec<Integer> DEPTH_HEIGHT =
      OptionSpec.integer("depthHeight", "The depth image's height.")
          .withUnit("pixels")
          .withDefaultText("height, up to " + MAX_DEPTH_HEIGHT);
  private static final OptionSpec<String> PRESET =
      OptionSpec.choice(
              "preset",
              StreamConfig.PRESETS,
              "The D400 depth preset; keep leaves the camera's own.")
          .withDefault(StreamConfig.PRESETS.getFirst());

  private final DriverOutputLog outputLog = new DriverOutputLog();

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(WIDTH, HEIGHT, FRAME_RATE, DEPTH_WIDTH, DEPTH_HEIGHT, PRESET);
  }

  @Override
  public boolean accepts(String source) {
    return SOURCE_PATTERN.matcher(source).matches();
  }

  @Override
  public boolean isCamera() {
    return true;
  }

  @Override
  public FrameStream open(String source, Options options) {
    int width = options.get(WIDTH);
    int height = options.get(HEIGHT);
    StreamConfig config =
        new StreamConfig(
            SOURCE_PATTERN.matcher(source).replaceFirst("$1"),
            width,
            height,
            options.find(DEPTH_WIDTH).orElse(Math.min(width, MAX_DEPTH_WIDTH)),
            options.find(DEPTH_HEIGHT).orElse(Math.min(height, MAX_DEPTH_HEIGHT)),
            options.get(FRAME_RATE),
            StreamConfig.PRESETS.indexOf(options.get(PRESET)),
            Stream.of(WIDTH, HEIGHT, DEPTH_WIDTH, DEPTH_HEIGHT, FRAME_RATE)
                .map(OptionSpec::getKey)
                .noneMatch(options.keys()::contains));
    options.rejectUnknown();
    return CameraStream.open(source, DriverProcess.start(config.buildCommand(), outputLog));
  }
}
