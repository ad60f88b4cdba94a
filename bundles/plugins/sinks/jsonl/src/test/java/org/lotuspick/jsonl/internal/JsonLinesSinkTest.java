package org.lotuspick.jsonl.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.sink.Outlet;
import org.lotuspick.api.vision.Image;
import org.lotuspick.support.pick.TargetJson;
import tools.jackson.databind.json.JsonMapper;

class JsonLinesSinkTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"", "{}\n", "{}\n{\"version\": 1, \"sou"})
  void startsEachFrameOnNewLine(String existingContent) throws Exception {
    Path file = Files.writeString(directory.resolve("targets.jsonl"), existingContent);
    Picks picks = new Picks("frame", 4, 4, null, Picks.Space.CAMERA, List.of(), List.of());
    try (Outlet outlet =
        new JsonLinesSink().open(new Options("", Map.of("file", "targets.jsonl")), directory)) {
      outlet.send(Image.filled(4, 4, 0), picks);
      outlet.send(Image.filled(4, 4, 0), picks);
    }
    List<String> expected = new ArrayList<>(existingContent.lines().toList());
    expected.addAll(
        Collections.nCopies(2, JsonMapper.shared().writeValueAsString(TargetJson.of(picks))));
    assertThat(Files.readAllLines(file)).isEqualTo(expected);
  }
}
