package org.lotuspick.jsonl.internal;

import static java.util.Objects.requireNonNull;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.sink.SinkClosedException;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.api.vision.Image;
import org.lotuspick.support.pick.TargetJson;
import org.osgi.service.component.annotations.Component;
import tools.jackson.databind.json.JsonMapper;

/// Appends to the file given by the option `file`, or writes to the process's standard output.
@Component
@Part(name = "jsonl", summary = "A line of JSON for each frame, to standard output or a file")
public final class JsonLinesSink implements TargetSink {
  private static final String STANDARD_OUTPUT = "-";

  private static final OptionSpec<String> FILE =
      OptionSpec.text("file", "The file to append to; the default is standard output.")
          .withDefault(STANDARD_OUTPUT);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(FILE);
  }

  @Override
  public Outlet open(Options options, Path baseDirectory) {
    String fileName = options.get(FILE);
    options.rejectUnknown();
    if (fileName.equals(STANDARD_OUTPUT)) {
      // Not System.out, which the shell redirects for each command and which suppresses errors.
      return new JsonLinesWriter(null, new FileOutputStream(FileDescriptor.out));
    }
    Path file = baseDirectory.resolve(fileName);
    try {
      Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      return new JsonLinesWriter(file, new FileOutputStream(file.toFile(), true));
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// @param file null for standard output
  private record JsonLinesWriter(@Nullable Path file, OutputStream output) implements Outlet {
    @Override
    public String destination() {
      return file == null ? "standard output" : file.toString();
    }

    @Override
    public boolean flagsInferredDepth() {
      return true;
    }

    @Override
    public void send(Image image, Picks picks) throws IOException {
      String line = JsonMapper.shared().writeValueAsString(TargetJson.of(picks)) + "\n";
      try {
        output.write((endsInPartialLine() ? "\n" + line : line).getBytes(StandardCharsets.UTF_8));
      } catch (IOException e) {
        throw file == null ? new SinkClosedException("standard output: " + e.getMessage(), e) : e;
      }
    }

    /// A crash leaves a truncated line, as does a write to a full disk while the pipeline runs.
    private boolean endsInPartialLine() throws IOException {
      if (file == null || !Files.isRegularFile(file)) {
        return false;
      }
      try (RandomAccessFile randomAccessFile = new RandomAccessFile(file.toFile(), "r")) {
        randomAccessFile.seek(Math.max(0, randomAccessFile.length() - 1));
        int lastByte = randomAccessFile.read();
        return lastByte >= 0 && lastByte != '\n';
      }
    }

    @Override
    public void close() {
      try {
        if (file != null) {
          output.close();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
