package org.lotuspick.examples;

import java.nio.file.Path;
import java.util.List;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;

/// Add it to the sinks in the robot's configuration.
@Component
@Part(name = "example", summary = "Writes the target count to a file")
public final class SinkExample implements TargetSink {
  private static final OptionSpec<String> FILE =
      OptionSpec.text("file", "The file to write.").withDefault("targets.txt");

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(FILE);
  }

  @Override
  public Outlet open(Options options, Path baseDirectory) {
    Path file = baseDirectory.resolve(options.get(FILE));
    return new Outlet() {
      @Override
      public String destination() {
        return file.toString();
      }

      @Override
      public void send(Image image, Picks picks) {
        AtomicFile.write(file, picks.targets().size() + "\n");
      }

      @Override
      public void close() {}
    };
  }
}
