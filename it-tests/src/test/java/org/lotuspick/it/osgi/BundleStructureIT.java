package org.lotuspick.it.osgi;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.header.Parameters;
import aQute.bnd.osgi.Analyzer;
import aQute.bnd.osgi.Clazz;
import aQute.bnd.osgi.Jar;
import aQute.bnd.osgi.Processor;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.Attributes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.lotuspick.it.Product;

/// The project's bundles in both distributions export contracts, and hide their implementations.
class BundleStructureIT {
  private static final String PACKAGE_PREFIX = "org.lotuspick.";

  private static final Set<String> exportedPackages = new TreeSet<>();
  private static final Set<String> providedServices = new TreeSet<>();
  private static final Set<String> interfaceNames = new HashSet<>();
  private static final Map<String, Set<String>> importsByPackage = new TreeMap<>();

  @BeforeAll
  static void readBundles() throws Exception {
    Set<String> fileNames = new HashSet<>();
    for (Product product : List.of(Product.RESEARCH, Product.ROBOT)) {
      for (Path file : FeatureResolutionIT.listBundles(product)) {
        String fileName = String.valueOf(file.getFileName());
        if (fileName.startsWith(PACKAGE_PREFIX) && fileNames.add(fileName)) {
          readBundle(file);
        }
      }
    }
  }

  /// Another bundle can use a service only if its package is exported.
  @Test
  void providesOnlyInterfacesToOtherBundles() {
    assertThat(providedServices)
        .filteredOn(name -> exportedPackages.contains(name.substring(0, name.lastIndexOf('.'))))
        .contains("org.lotuspick.training.JobManager")
        .isSubsetOf(interfaceNames);
  }

  @Test
  void exportsNoInternalPackage() {
    assertThat(exportedPackages)
        .contains("org.lotuspick.training")
        .noneMatch(name -> name.contains(".internal"));
  }

  @Test
  void hasNoPackageCycle() {
    assertThat(importsByPackage.get("org.lotuspick.training.internal"))
        .contains("org.lotuspick.training");
    assertThat(importsByPackage.keySet())
        .noneMatch(name -> collectDependencies(name, new HashSet<>()).contains(name));
  }

  private static Set<String> collectDependencies(String packageName, Set<String> dependencies) {
    for (String dependency : importsByPackage.getOrDefault(packageName, Set.of())) {
      if (dependencies.add(dependency)) {
        collectDependencies(dependency, dependencies);
      }
    }
    return dependencies;
  }

  /// Also reads the class files, since a manifest omits the imports within its bundle.
  private static void readBundle(Path file) throws Exception {
    try (Jar jar = new Jar(file.toFile());
        Analyzer analyzer = new Analyzer()) {
      Attributes headers = jar.getManifest().getMainAttributes();
      new Parameters(headers.getValue("Export-Package"))
          .keySet().stream()
              .filter(name -> name.startsWith(PACKAGE_PREFIX))
              .forEach(exportedPackages::add);
      new Parameters(headers.getValue("Provide-Capability"))
          .forEach((namespace, attributes) -> {
            if (Processor.removeDuplicateMarker(namespace).equals("osgi.service")) {
              providedServices.addAll(List.of(attributes.get("objectClass").split(",")));
            }
          });
      for (String path : jar.getResources().keySet()) {
        if (path.startsWith("org/lotuspick/") && path.endsWith(".class")) {
          readClass(new Clazz(analyzer, path, jar.getResource(path)));
        }
      }
    }
  }

  private static void readClass(Clazz type) throws Exception {
    type.parseClassFile();
    if (type.isInterface()) {
      interfaceNames.add(type.getFQN());
    }
    String packageName = type.getClassName().getPackageRef().getFQN();
    Set<String> imports = importsByPackage.computeIfAbsent(packageName, _ -> new TreeSet<>());
    type.getReferred().forEach(reference -> imports.add(reference.getFQN()));
    imports.remove(packageName);
  }
}
