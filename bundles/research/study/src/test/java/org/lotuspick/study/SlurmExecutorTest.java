package org.lotuspick.study;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.Progress;

class SlurmExecutorTest {
  @Test
  void queriesHiddenPartitionsAndTargetCluster() {
    SlurmExecutor executor =
        new SlurmExecutor(
            Path.of("lotus"), List.of("--time=20", "--clusters=gpu"), Progress.SILENT);
    assertThat(executor.buildSqueueCommand("job", Map.of("SBATCH_CLUSTERS", "cpu")).command())
        .contains("--all", "--clusters=gpu", "--name=job")
        .doesNotContain("--time=20", "--clusters=cpu");
  }

  @Test
  void readsClusterFromEnvironmentOrSeparateArgument() {
    SlurmExecutor defaultExecutor = new SlurmExecutor(Path.of("lotus"), List.of(), Progress.SILENT);
    assertThat(
            defaultExecutor.buildSqueueCommand("job", Map.of("SBATCH_CLUSTERS", "gpu")).command())
        .contains("--clusters=gpu");
    assertThat(defaultExecutor.buildSqueueCommand("job", Map.of()).command())
        .noneMatch(argument -> argument.contains("clusters"));
    SlurmExecutor shortOptionExecutor =
        new SlurmExecutor(Path.of("lotus"), List.of("-M", "gpu"), Progress.SILENT);
    assertThat(shortOptionExecutor.buildSqueueCommand("job", Map.of()).command())
        .contains("--clusters=gpu");
  }
}
