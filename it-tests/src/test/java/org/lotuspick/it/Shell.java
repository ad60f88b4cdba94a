package org.lotuspick.it;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/// A running container's shell. Sharing one among a class's tests avoids a startup per test.
public final class Shell implements AutoCloseable {
  private static final Pattern END_MARKER = Pattern.compile("<end (\\d+)>\n");

  private final ProductProcess process;
  private int stdoutOffset;
  private int stderrOffset;

  public Shell(ProductProcess process) {
    this.process = process;
  }

  /// Runs a Gogo command line and waits for it to complete.
  public CommandResult runCommand(String line) {
    process.writeLine(line);
    process.writeLine("echo \"<end $status>\" && echo '<end 0>' 1>&2");
    process.waitUntil(() ->
        END_MARKER.matcher(process.getStdout()).find(stdoutOffset)
            && END_MARKER.matcher(process.getStderr()).find(stderrOffset));
    String stdout = process.getStdout().substring(stdoutOffset);
    String stderr = process.getStderr().substring(stderrOffset);
    var stdoutMarker = END_MARKER.matcher(stdout).results().findFirst().orElseThrow();
    var stderrMarker = END_MARKER.matcher(stderr).results().findFirst().orElseThrow();
    stdoutOffset += stdoutMarker.end();
    stderrOffset += stderrMarker.end();
    return new CommandResult(
        Integer.parseInt(stdoutMarker.group(1)),
        stdout.substring(0, stdoutMarker.start()),
        stderr.substring(0, stderrMarker.start()));
  }

  /// Runs the command line that results from `format` and its arguments.
  public CommandResult runCommand(
      String format, Object firstArgument, Object... remainingArguments) {
    return runCommand(
        format.formatted(
            Stream.concat(Stream.of(firstArgument), Stream.of(remainingArguments)).toArray()));
  }

  /// Returns the bundle ID that `stop`, `start` and `update` take.
  public long findBundleId(String symbolicName) {
    String row =
        runCommand("lb -s")
            .stdout()
            .lines()
            .filter(line -> line.contains("|" + symbolicName + " "))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(row.substring(0, row.indexOf('|')).strip());
  }

  public ProductProcess getProcess() {
    return process;
  }

  @Override
  public void close() {
    process.close();
  }
}
