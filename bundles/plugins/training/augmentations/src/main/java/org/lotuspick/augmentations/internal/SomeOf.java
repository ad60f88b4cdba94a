package org.lotuspick.augmentations.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.part.PluginRegistry;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Applies `least` to `most` of the augmentations under `of`, chosen at random per sample. The
/// defaults are LPSS-YOLOv5's: one to four of both noise types, brightness and flip.
@Component
@Part(name = "some-of", summary = "A random subset of a list of augmentations")
public final class SomeOf implements Augmentation {
  private static final List<String> DEFAULT_AUGMENTATIONS =
      List.of("salt-and-pepper", "gaussian-noise", "brightness", "flip");

  private static final OptionSpec<Options> CANDIDATES =
      OptionSpec.parts(
              "of", Augmentation.class, "The augmentations to choose from, each with its options.")
          .withDefaultText(String.join(", ", DEFAULT_AUGMENTATIONS));
  private static final OptionSpec<Integer> MIN_COUNT =
      OptionSpec.integer(
              "least", 0, Integer.MAX_VALUE, "The minimum number of augmentations for a sample.")
          .withDefault(1);
  private static final OptionSpec<Integer> MAX_COUNT =
      OptionSpec.integer(
              "most", 0, Integer.MAX_VALUE, "The maximum number of augmentations for a sample.")
          .withDefaultText("all");

  private final PluginRegistry registry;

  @Activate
  public SomeOf(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(CANDIDATES, MIN_COUNT, MAX_COUNT);
  }

  @Override
  public Transform configure(Options options) {
    Options specifiedOptions = options.get(CANDIDATES);
    Options candidateOptions =
        specifiedOptions.keys().isEmpty() ? createDefaultOptions() : specifiedOptions;
    List<String> names = candidateOptions.keys();
    int minCount = options.get(MIN_COUNT);
    int maxCount = options.find(MAX_COUNT).orElse(names.size());
    if (minCount > names.size()) {
      throw options.invalid(MIN_COUNT, "from 0 to " + names.size());
    }
    if (maxCount < minCount || maxCount > names.size()) {
      throw options.invalid(MAX_COUNT, "from %d to %d".formatted(minCount, names.size()));
    }
    for (String name : names) {
      registry.withPart(
          Augmentation.class,
          name,
          augmentation -> augmentation.configure(candidateOptions.section(name)));
    }
    return (sample, context) -> {
      List<String> shuffledNames = new ArrayList<>(names);
      Collections.shuffle(shuffledNames, context.random());
      Sample result = sample;
      for (String name :
          shuffledNames.subList(0, context.random().nextInt(minCount, maxCount + 1))) {
        try (Lease<Augmentation> handle = registry.acquireLease(Augmentation.class, name)) {
          result = handle.part().configure(candidateOptions.section(name)).apply(result, context);
        }
      }
      return result;
    };
  }

  private static Options createDefaultOptions() {
    Map<String, Object> optionsByName = new LinkedHashMap<>();
    DEFAULT_AUGMENTATIONS.forEach(name -> optionsByName.put(name, Map.of("chance", 1)));
    return new Options("", optionsByName);
  }
}
