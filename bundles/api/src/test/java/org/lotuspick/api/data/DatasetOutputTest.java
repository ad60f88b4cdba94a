package org.lotuspick.api.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatasetOutputTest {
  @Test
  void storesImagesWithoutExtension(@TempDir Path directory) {
    DatasetOutput output = DatasetOutput.forCopy(directory);
    assertThat(output.addPhoto(directory.resolve("a"), new byte[] {1})).hasFileName("a");
    assertThat(output.addPhoto(directory.resolve("a"), new byte[] {2})).hasFileName("a-2");
  }
}
