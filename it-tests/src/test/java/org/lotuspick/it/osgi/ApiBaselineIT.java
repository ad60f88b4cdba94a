package org.lotuspick.it.osgi;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.differ.Baseline;
import aQute.bnd.differ.DiffPluginImpl;
import aQute.bnd.osgi.Jar;
import aQute.bnd.osgi.Processor;
import aQute.bnd.service.diff.Delta;
import aQute.bnd.service.diff.Diff;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.lotuspick.it.Product;
import org.lotuspick.testkit.TestDataPaths;

/// bnd compares the API with the documented types of the last release.
class ApiBaselineIT {
  private static final Path RELEASED_API =
      TestDataPaths.getCheckoutDirectory().resolve("bundles/api/baseline.jar");
  private static final Path CURRENT_API =
      Product.RESEARCH.home().resolve("bundles/org.lotuspick.api.jar");

  @Test
  void keepsDocumentedApiCompatibleAndPackageVersionsCorrect() throws Exception {
    assertThat(findViolations(CURRENT_API, RELEASED_API)).isEmpty();
  }

  @Test
  void detectsRemovedTypes() throws Exception {
    assertThat(findViolations(RELEASED_API, CURRENT_API))
        .anyMatch(violation -> violation.contains("api.engine"));
  }

  private static List<String> findViolations(Path newerFile, Path olderFile) throws Exception {
    try (Jar newerJar = new Jar(newerFile.toFile());
        Jar olderJar = new Jar(olderFile.toFile());
        Processor reporter = new Processor()) {
      return new Baseline(reporter, new DiffPluginImpl())
          .baseline(newerJar, olderJar, null).stream()
              .flatMap(info ->
                  Stream.concat(
                      listBreakingChanges(info.packageDiff, ""),
                      info.mismatch
                          ? Stream.of(info.packageName + " needs version " + info.suggestedVersion)
                          : Stream.empty()))
              .toList();
    }
  }

  private static Stream<String> listBreakingChanges(Diff diff, String parentPath) {
    String path = parentPath + " " + diff.getName();
    if (diff.getDelta() == Delta.MAJOR) {
      return diff.getChildren().stream().flatMap(child -> listBreakingChanges(child, path));
    }
    Delta effect =
        switch (diff.getDelta()) {
          case ADDED -> diff.getNewer().ifAdded();
          case REMOVED -> diff.getOlder().ifRemoved();
          default -> diff.getDelta();
        };
    return effect == Delta.MAJOR ? Stream.of(diff.getDelta() + path) : Stream.empty();
  }
}
