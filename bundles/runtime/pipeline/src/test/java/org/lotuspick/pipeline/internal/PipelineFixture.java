package org.lotuspick.pipeline.internal;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.sink.SinkClosedException;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.localization.internal.DefaultSourceFactory;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.testkit.TestParts;

/// A pipeline whose camera, model, strategies and sinks the test controls.
final class PipelineFixture implements AutoCloseable {
  private static final Intrinsics INTRINSICS = new Intrinsics(16, 16, 200, 200, 8, 8);

  final TestParts registry = TestParts.of();
  final List<String> logMessages = new CopyOnWriteArrayList<>();
  final BlockingQueue<Frame> liveFrames = new LinkedBlockingQueue<>();
  final AtomicInteger openAttemptCount = new AtomicInteger();
  final AtomicInteger openStreamCount = new AtomicInteger();
  final AtomicInteger openModelCount = new AtomicInteger();

  /// The fake detector acquires one permit per frame.
  final Semaphore inferencePermits = new Semaphore(Integer.MAX_VALUE);

  /// Thrown by the camera and by the model while set.
  volatile Error cameraError;

  volatile Error modelError;
  volatile boolean cameraConnected = true;

  /// Thrown while the camera is not connected.
  volatile LotusException disconnectError = new BadInputException("no camera is connected");

  volatile boolean isLive = true;
  volatile List<Frame> recordedFrames = List.of();
  Path configFile;
  Pipeline pipeline;

  PipelineFixture() {
    installCamera();
    installStrategy("robust", false);
    installStrategy("inferring", true);
  }

  static Frame createFrame(String name, Instant time) {
    return new Frame(
        name,
        Image.filled(16, 16, 0),
        INTRINSICS,
        new DepthImage(INTRINSICS, 0.001, createDepth()),
        time,
        null,
        null);
  }

  private static short[] createDepth() {
    short[] millimeters = new short[256];
    Arrays.fill(millimeters, (short) 600);
    return millimeters;
  }

  static void waitUntil(BooleanSupplier condition) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(5))
        .until(condition::getAsBoolean);
  }

  void emitFrame(String name) {
    liveFrames.add(createFrame(name, Instant.now()));
  }

  void startPipeline(Map<String, ?> overrides) {
    Map<String, Object> configValues =
        new HashMap<>(Map.of("source", "camera", "maxAge", 60, "cameraTimeout", 60));
    configValues.putAll(overrides);
    Progress progress =
        new Progress() {
          @Override
          public void note(String message) {
            logMessages.add(message);
          }

          @Override
          public void advance(String task, long completedCount, long totalCount, String detail) {}
        };
    pipeline =
        new Pipeline(
            PipelineConfig.read(configFile, configValues, Path.of("")),
            Path.of("first"),
            registry,
            new DefaultSourceFactory(registry),
            this::openFakeDetector,
            progress);
  }

  FakeOutlet installSink(String name, boolean flagsInferredDepth) {
    FakeOutlet outlet = new FakeOutlet(flagsInferredDepth);
    registry.addPart(TargetSink.class, name, (_, _) -> outlet);
    return outlet;
  }

  void installStrategy(String name, boolean isInferred) {
    registry.addPart(
        Pairing.class,
        name,
        _ -> (fruits, stalks, _) -> List.of(new Pair(fruits.getFirst(), stalks.getFirst())));
    registry.addPart(
        PointLocator.class,
        name,
        _ -> (_, _) -> Optional.of(new Grip(new Point(8, 12), new Point(8, 4), new Point(8, 9))));
    registry.addPart(
        DepthEstimator.class,
        name,
        _ ->
            (_, _, _) ->
                Optional.of(
                    new DepthEstimator.Depths(0.6, OptionalDouble.of(0.6), 0.6, isInferred)));
  }

  void installCamera() {
    registry.addPart(
        FrameSource.class,
        "camera",
        new FrameSource() {
          @Override
          public boolean accepts(String source) {
            return source.equals("camera");
          }

          @Override
          public boolean isCamera() {
            return isLive;
          }

          @Override
          public FrameStream open(String source, Options options) {
            options.integer("rate", 30);
            openAttemptCount.incrementAndGet();
            requireCameraConnected();
            openStreamCount.incrementAndGet();
            return new FakeFrameStream();
          }
        });
  }

  /// Stopping the pipeline must release every lease, stream and model.
  @Override
  public void close() {
    inferencePermits.release(Integer.MAX_VALUE - inferencePermits.availablePermits());
    if (pipeline != null) {
      pipeline.stop();
    }
    waitUntil(
        () -> registry.getOpenLeaseCount() + openStreamCount.get() + openModelCount.get() == 0);
  }

  private void requireCameraConnected() {
    if (!cameraConnected) {
      throw disconnectError;
    }
  }

  private Detector openFakeDetector(Path modelFile) {
    if (modelFile.toString().equals("broken")) {
      throw new BadInputException("broken: not a model");
    }
    openModelCount.incrementAndGet();
    return new Detector() {
      private volatile boolean closed;

      @Override
      public List<String> classNames() {
        return List.of(modelFile.toString(), "stalk");
      }

      @Override
      public boolean hasMasks() {
        return !modelFile.toString().equals("boxes");
      }

      @Override
      public List<Instance> detect(Image image) {
        inferencePermits.acquireUninterruptibly();
        if (modelError != null) {
          throw modelError;
        }
        if (closed) {
          throw new IllegalStateException("used after it was closed");
        }
        return List.of(createInstance(modelFile.toString(), 0), createInstance("stalk", 8));
      }

      @Override
      public void close() {
        closed = true;
        openModelCount.decrementAndGet();
      }
    };
  }

  private static Instance createInstance(String className, int top) {
    int halfWidth = className.equals("stalk") ? 1 : 4;
    Mask mask = Mask.fromPredicate(8 - halfWidth, top, 8 + halfWidth, top + 8, (_, _) -> true);
    return new Instance(className, 0.9, mask.computeBounds(), mask);
  }

  private final class FakeFrameStream implements FrameStream {
    private final Iterator<Frame> recordedFrameIterator = recordedFrames.iterator();

    @Override
    public boolean live() {
      return isLive;
    }

    @Override
    public Optional<Frame> next(Duration timeout) throws InterruptedException {
      requireCameraConnected();
      if (cameraError != null) {
        throw cameraError;
      }
      Frame frame =
          isLive
              ? liveFrames.poll(timeout.toNanos(), TimeUnit.NANOSECONDS)
              : recordedFrameIterator.next();
      if (frame != null && frame.name().equals("corrupt")) {
        throw new BadInputException("corrupt: truncated");
      }
      return Optional.ofNullable(frame);
    }

    @Override
    public boolean ended() {
      return !isLive && !recordedFrameIterator.hasNext();
    }

    @Override
    public void close() {
      openStreamCount.decrementAndGet();
    }
  }

  static final class FakeOutlet implements Outlet {
    final List<Picks> receivedPicks = Collections.synchronizedList(new ArrayList<>());
    final Semaphore connectPermits = new Semaphore(Integer.MAX_VALUE);
    final AtomicInteger closeCount = new AtomicInteger();
    volatile String baseFrame;
    volatile boolean failOnSend;
    volatile boolean pipeClosed;

    /// Thrown by `send` and by `close` while set.
    volatile Error error;

    private final boolean flagsInferredDepth;

    FakeOutlet(boolean flagsInferredDepth) {
      this.flagsInferredDepth = flagsInferredDepth;
    }

    List<String> getFrameNames() {
      return List.copyOf(receivedPicks).stream().map(Picks::source).toList();
    }

    @Override
    public String destination() {
      return "test";
    }

    @Override
    public boolean flagsInferredDepth() {
      return flagsInferredDepth;
    }

    @Override
    public Optional<String> baseFrame() {
      return Optional.ofNullable(baseFrame);
    }

    @Override
    public void connect() throws InterruptedException {
      connectPermits.acquire();
    }

    @Override
    public void send(Image image, Picks picks) throws IOException {
      if (error != null) {
        throw error;
      }
      if (pipeClosed) {
        throw new SinkClosedException("standard output: Broken pipe", new IOException());
      }
      if (failOnSend) {
        throw new IOException("broken pipe");
      }
      receivedPicks.add(picks);
    }

    @Override
    public void close() {
      closeCount.incrementAndGet();
      if (error != null) {
        throw error;
      }
    }
  }
}
