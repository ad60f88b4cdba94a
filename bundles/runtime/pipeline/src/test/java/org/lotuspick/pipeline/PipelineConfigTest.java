package org.lotuspick.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.localization.internal.DefaultSourceFactory;
import org.lotuspick.testkit.TestParts;

final class PipelineConfigTest {
  @TempDir Path directory;

  private PipelineConfig readConfig(String yaml, Map<String, ?> overrides) throws IOException {
    return PipelineConfig.read(
        Files.writeString(directory.resolve("robot.yaml"), yaml), overrides, Path.of("elsewhere"));
  }

  @Test
  void resolvesPathsAgainstConfigDirectory() throws IOException {
    Files.createDirectory(directory.resolve("walk"));
    PipelineConfig config =
        readConfig("\uFEFFsource: walk\r\nmodel: 莲 1.lotus\r\nmaxAge: 0.25\r\n", Map.of());
    assertThat(
            config
                .source()
                .resolve(new DefaultSourceFactory(TestParts.of()), config.baseDirectory())
                .name())
        .isEqualTo(directory.resolve("walk").toString());
    assertThat(config.modelFile()).isEqualTo(directory.resolve("莲 1.lotus"));
    assertThat(config.maxAge()).hasMillis(250);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sinks: [page, jsonl]",
        "sinks:\n  page:\n  jsonl: {file: a}",
        "sinks: {page: {}}"
      })
  void acceptsSinksAsListOrMapWithOverrides(String yaml) throws IOException {
    List<PipelineConfig.SinkConfig> sinks =
        readConfig(yaml, Map.of("sinks.jsonl.file", "b")).sinks();
    assertThat(sinks)
        .extracting(PipelineConfig.SinkConfig::partName)
        .containsExactly("page", "jsonl");
    assertThat(sinks.getLast().options().text("file")).isEqualTo("b");
  }

  @Test
  void acceptsUtf16NoBreakSpacesAndQuotedNumbers() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("池 1.YAML"), "\uFEFFmaxAge:\u00A0'0.25'", StandardCharsets.UTF_16LE);
    assertThat(PipelineConfig.read(file, Map.of(), directory).maxAge()).hasMillis(250);
  }

  @Test
  void keepsSourceNameWhenOptionIsOverridden() throws IOException {
    PipelineConfig.SourceConfig source =
        readConfig("source: pond", Map.of("source.width", 320)).source();
    assertThat(source.name()).isEqualTo("pond");
    assertThat(source.options().integer("width", 1)).isEqualTo(320);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "modle: a|unknown key 'modle'",
        "maxAge: 0|maxAge must be from",
        "version: 2|newer",
        "{size: 1, size: 2}|size",
        "[a]|expected keys",
        "a: [|robot.yaml:1",
        "poses: ws://localhost|calibration",
        "{maxAge: 1,5}|maxAge is written with a decimal comma",
        "maxAge: 0,5|a number"
      })
  void reportsFileAndCauseOfErrors(String yaml, String expectedMessage) {
    assertThatThrownBy(() -> readConfig(yaml, Map.of()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("robot.yaml", expectedMessage)
        .hasMessageNotContaining("\n");
  }

  @Test
  void preservesLeadingZerosInClassNames() throws IOException {
    PipelineConfig config = readConfig("{fruit: [01, 2], stalk: 007, size: 0320}", Map.of());
    assertThat(config.fruitClasses()).containsExactly("01", "2");
    assertThat(config.stalkClass()).isEqualTo("007");
    assertThat(config.detectorSettings().imageSize()).isEqualTo(320);
  }
}
