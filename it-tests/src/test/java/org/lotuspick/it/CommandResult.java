package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// A command's exit code, standard output and standard error.
public record CommandResult(int exitCode, String stdout, String stderr) {
  /// Fails the test unless the command succeeded.
  public CommandResult assertSuccess() {
    assertThat(exitCode).as("exit code; stderr: %s", stderr).isZero();
    return this;
  }

  /// Returns the error message. Fails the test unless `exitCode` is 2 and `stderr` has one line.
  public String getOnlyErrorLine() {
    String errorLine = getLastErrorLine();
    assertThat(stderr.lines()).hasSize(1);
    return errorLine.strip();
  }

  /// Like [#getOnlyErrorLine], for a command that logs other lines before the error.
  public String getLastErrorLine() {
    assertThat(exitCode).as("exit code; stderr: %s", stderr).isEqualTo(2);
    return stderr.lines().toList().getLast();
  }

  /// The output of a successful command, as JSON.
  public JsonNode json() {
    return JsonMapper.shared().readTree(assertSuccess().stdout);
  }

  /// The output of a successful command, as JSON Lines.
  public List<JsonNode> parseJsonLines() {
    return assertSuccess().stdout.lines().map(JsonMapper.shared()::readTree).toList();
  }
}
