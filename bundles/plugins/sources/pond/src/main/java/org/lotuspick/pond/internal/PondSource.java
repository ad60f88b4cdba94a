package org.lotuspick.pond.internal;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.pond.internal.render.PinholeCamera;
import org.lotuspick.pond.internal.scene.PondScene;
import org.osgi.service.component.annotations.Component;

/// `pond` renders one static scene from a drifting camera; `pond-scenes` a new scene per frame.
@Component
@Part(
    name = "pond",
    summary = "A simulated lotus pond: 'pond' under a moving camera, or 'pond-scenes'")
public final class PondSource implements FrameSource {
  private static final String MOVING_CAMERA_SOURCE = "pond";
  private static final String RANDOM_SCENES_SOURCE = "pond-scenes";
  private static final int DEFAULT_SCENE_COUNT = 10;
  private static final int UNLIMITED_FRAME_COUNT = Integer.MAX_VALUE;
  private static final Duration FRAME_PERIOD = Duration.ofSeconds(1).dividedBy(30);

  private static final OptionSpec<Integer> SEED =
      OptionSpec.integer(
              "seed", Integer.MIN_VALUE, Integer.MAX_VALUE, "The random seed of the scenes.")
          .withDefault(0);
  private static final OptionSpec<Integer> WIDTH =
      OptionSpec.integer("width", 160, 3840, "The image width; the aspect ratio is 16:9.")
          .withUnit("pixels")
          .withDefault(1280);
  private static final OptionSpec<Boolean> CLOSE_RANGE =
      OptionSpec.flag("closeRange", "Simulate a D405 in front of berries.").withDefault(false);
  private static final OptionSpec<Boolean> RIPENESS =
      OptionSpec.flag("ripeness", "Label pods as green, half-ripe or ripe.").withDefault(false);
  private static final OptionSpec<Integer> FRAME_COUNT =
      OptionSpec.integer("frames", "The number of frames.")
          .withDefaultText(
              "unlimited; %d for %s".formatted(DEFAULT_SCENE_COUNT, RANDOM_SCENES_SOURCE));

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(SEED, WIDTH, CLOSE_RANGE, RIPENESS, FRAME_COUNT);
  }

  @Override
  public boolean accepts(String source) {
    return source.equals(MOVING_CAMERA_SOURCE) || source.equals(RANDOM_SCENES_SOURCE);
  }

  @Override
  public FrameStream open(String source, Options options) {
    int seed = options.get(SEED);
    int width = options.get(WIDTH);
    ScenePreset preset = options.get(CLOSE_RANGE) ? ScenePreset.CLOSE_RANGE : ScenePreset.LOTUS;
    PondCamera camera =
        new PondCamera(
            width,
            width * 9 / 16,
            options.get(RIPENESS) ? GroundTruthGenerator.RIPENESS : preset.groundTruthGenerator,
            preset);
    if (source.equals(RANDOM_SCENES_SOURCE)) {
      return new OfflineStream(
          options.find(FRAME_COUNT).orElse(DEFAULT_SCENE_COUNT),
          frameIndex -> renderRandomScene(camera, seed, frameIndex));
    }
    int frameCount = options.find(FRAME_COUNT).orElse(UNLIMITED_FRAME_COUNT);
    PondScene scene = preset.createScene(createRandom(seed, 0));
    Instant startTime = frameCount == UNLIMITED_FRAME_COUNT ? Instant.now() : Instant.EPOCH;
    LongFunction<Frame> frameGenerator =
        frameIndex -> {
          Duration elapsedTime = FRAME_PERIOD.multipliedBy(frameIndex);
          PinholeCamera pinholeCamera =
              camera.createPinholeCamera(scene, elapsedTime.toMillis() / 1000.0);
          RandomGenerator random = createRandom(~seed, frameIndex);
          return camera
              .captureFrame(formatFrameName(frameIndex), scene, pinholeCamera, random)
              .withTime(startTime.plus(elapsedTime))
              .withArmPose(PondCamera.computeArmPose(scene, pinholeCamera));
        };
    return frameCount == UNLIMITED_FRAME_COUNT
        ? new RealTimeStream(startTime, frameGenerator)
        : new OfflineStream(frameCount, frameGenerator);
  }

  static RandomGenerator createRandom(int seed, long frameIndex) {
    return new SplittableRandom(((long) seed << 32) + frameIndex);
  }

  private static Frame renderRandomScene(PondCamera camera, int seed, long frameIndex) {
    RandomGenerator random = createRandom(seed, frameIndex);
    PondScene scene = camera.preset().createScene(random);
    return camera.captureFrame(
        formatFrameName(frameIndex), scene, camera.createPinholeCamera(scene, 0), random);
  }

  private static String formatFrameName(long frameIndex) {
    return String.format(Locale.ROOT, "pond-%06d", frameIndex);
  }

  /// Returns each frame once, without pacing.
  private static final class OfflineStream implements FrameStream {
    private final int frameCount;
    private final LongFunction<Frame> frameGenerator;
    private int nextIndex;

    OfflineStream(int frameCount, LongFunction<Frame> frameGenerator) {
      this.frameCount = frameCount;
      this.frameGenerator = frameGenerator;
    }

    @Override
    public boolean live() {
      return false;
    }

    @Override
    public Optional<Frame> next(Duration timeout) {
      return ended() ? Optional.empty() : Optional.of(frameGenerator.apply(nextIndex++));
    }

    @Override
    public boolean ended() {
      return nextIndex == frameCount;
    }

    @Override
    public void close() {}
  }

  /// Returns the frame for the current time and drops missed frames, like a real camera.
  private static final class RealTimeStream implements FrameStream {
    private final Instant startTime;

    private final LongFunction<Frame> frameGenerator;
    private long lastIndex = -1;

    RealTimeStream(Instant startTime, LongFunction<Frame> frameGenerator) {
      this.startTime = startTime;
      this.frameGenerator = frameGenerator;
    }

    @Override
    public boolean live() {
      return true;
    }

    @Override
    public Optional<Frame> next(Duration timeout) throws InterruptedException {
      Duration elapsedTime = Duration.between(startTime, Instant.now());
      Duration delay = FRAME_PERIOD.multipliedBy(lastIndex + 1).minus(elapsedTime);
      if (delay.compareTo(timeout) > 0) {
        Thread.sleep(timeout);
        return Optional.empty();
      }
      Thread.sleep(delay);
      lastIndex = Math.max(lastIndex + 1, elapsedTime.dividedBy(FRAME_PERIOD));
      return Optional.of(frameGenerator.apply(lastIndex));
    }

    @Override
    public boolean ended() {
      return false;
    }

    @Override
    public void close() {}
  }
}
