package org.lotuspick.it.osgi;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.build.model.EE;
import aQute.bnd.osgi.Jar;
import aQute.bnd.osgi.repository.ResourcesRepository;
import aQute.bnd.osgi.resource.ResourceBuilder;
import biz.aQute.resolve.ResolverValidator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.lotuspick.it.Product;
import org.osgi.resource.Resource;

/// bnd's resolver finds every package, service and extender that a distribution's bundles require.
class FeatureResolutionIT {
  @Test
  void resolvesBothDistributions() throws Exception {
    assertThat(resolveBundles(Product.RESEARCH, listBundles(Product.RESEARCH))).isEmpty();
    assertThat(resolveBundles(Product.ROBOT, listBundles(Product.ROBOT))).isEmpty();
  }

  @Test
  void detectsMissingServiceProvider() throws Exception {
    List<Path> bundleFiles = listBundles(Product.ROBOT);
    bundleFiles.removeIf(file -> file.endsWith("org.lotuspick.visualization.jar"));

    assertThat(resolveBundles(Product.ROBOT, bundleFiles))
        .anyMatch(error -> error.contains("osgi.service"));
  }

  static List<Path> listBundles(Product product) throws Exception {
    List<Path> bundleFiles = new ArrayList<>();
    for (String directoryName : List.of("bundles", "natives")) {
      try (Stream<Path> files = Files.list(product.home().resolve(directoryName))) {
        files.filter(file -> !file.endsWith(".unpacked")).forEach(bundleFiles::add);
      }
    }
    return bundleFiles;
  }

  /// Returns one message for each bundle that does not resolve.
  private static List<String> resolveBundles(Product product, List<Path> bundleFiles)
      throws Exception {
    List<Resource> resources = new ArrayList<>();
    for (Path file : bundleFiles) {
      resources.add(readManifest(file).build());
    }
    ResourceBuilder framework =
        readManifest(product.home().resolve("lib/org.apache.felix.framework.jar"));
    framework.addEE(EE.JavaSE_25);
    try (ResolverValidator validator = new ResolverValidator()) {
      // Service requirements are effective only at run time.
      validator.setProperty("-resolve.effective", "active");
      validator.setSystem(framework.build());
      return validator.validateResources(new ResourcesRepository(resources), resources).stream()
          .filter(resolution -> resolution.type == ResolverValidator.ResolutionType.FAIL)
          .map(resolution -> resolution.resource + ": " + resolution.message)
          .toList();
    }
  }

  private static ResourceBuilder readManifest(Path bundleFile) throws Exception {
    try (Jar jar = new Jar(bundleFile.toFile())) {
      ResourceBuilder builder = new ResourceBuilder();
      builder.addManifest(jar.getManifest());
      return builder;
    }
  }
}
