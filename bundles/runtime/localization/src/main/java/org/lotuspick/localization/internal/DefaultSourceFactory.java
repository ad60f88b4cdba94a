package org.lotuspick.localization.internal;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.PoseSource;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.localization.SourceFactory;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Asks each installed source part whether it accepts the string.
@Component
public final class DefaultSourceFactory implements SourceFactory {
  private final PluginRegistry registry;

  @Activate
  public DefaultSourceFactory(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public Lease<FrameStream> openFrameStream(String source, Options options) {
    return openFrameStream(findFrameSourceName(source), source, options);
  }

  @Override
  public Lease<FrameStream> openFrameStream(String partName, String source, Options options) {
    return registry
        .acquireLease(FrameSource.class, partName)
        .open(part -> part.open(source, options), FrameStream::close, options);
  }

  @Override
  public Lease<PoseStream> openPoseStream(String source, Options options) {
    String partName = findAcceptingPartName(PoseSource.class, source, part -> part.accepts(source));
    return registry
        .acquireLease(PoseSource.class, partName)
        .open(part -> part.open(source, options), PoseStream::close, options);
  }

  @Override
  public Lease<PoseStream> openPoseStream(
      String source, Options options, HandEyeCalibration calibration) {
    if (calibration.mount() == HandEyeCalibration.CameraMount.FIXED) {
      throw new BadInputException(
          "poses apply only to an eye-in-hand camera, but the calibration's mount is fixed");
    }
    return openPoseStream(source, SourceFactory.withBaseFrame(options, calibration))
        .open(
            stream -> {
              SourceFactory.reconcileBaseFrame(calibration, stream.baseFrame().orElse(null));
              return stream;
            },
            _ -> {},
            Options.none());
  }

  @Override
  public String resolveSource(String source, Path directory) {
    return findCameraPartName(source).isEmpty() && Files.exists(directory.resolve(source))
        ? directory.resolve(source).toString()
        : source;
  }

  @Override
  public boolean isCamera(String source) {
    return registry.withPart(FrameSource.class, findFrameSourceName(source), FrameSource::isCamera);
  }

  @Override
  public String findFrameSourceName(String source) {
    return findCameraPartName(source)
        .orElseGet(
            () -> findAcceptingPartName(FrameSource.class, source, part -> part.accepts(source)));
  }

  private Optional<String> findCameraPartName(String source) {
    return registry.listNames(FrameSource.class).stream()
        .filter(partName ->
            registry.withPart(
                FrameSource.class, partName, part -> part.isCamera() && part.accepts(source)))
        .findFirst();
  }

  private <P> String findAcceptingPartName(
      Class<P> role, String source, Predicate<P> acceptsSource) {
    List<String> partNames = registry.listNames(role);
    for (String partName : partNames) {
      if (registry.withPart(role, partName, acceptsSource::test)) {
        return partName;
      }
    }
    String cause =
        new File(source).exists()
            ? "no part supports this source"
            : "no such file, directory or source";
    throw new BadInputException(
        "%s: %s (%s parts: %s)"
            .formatted(
                source, cause, PluginRegistry.getRoleName(role), String.join(", ", partNames)));
  }
}
