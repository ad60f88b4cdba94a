package org.lotuspick.recipe.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Scale;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.recipe.ModelScales;
import org.lotuspick.recipe.RecipeSchema;

/// The state of one trace: the partial graph, the initial weights and the attention sites.
final class Tracer implements Scope.TracingContext {
  private static final String UNKNOWN_SOURCE = "unknown source line";

  /// Stack frames of these packages are skipped in the search for a plug-in's source line.
  private static final Pattern CORE_CLASS_PATTERN =
      Pattern.compile("(java|jdk|org\\.lotuspick\\.(api|support|recipe))\\..*");

  private final PluginRegistry pluginRegistry;
  private final GraphBuilder graphBuilder = new GraphBuilder(this::recordSourceLine);
  private final Map<Tensor, String> sourceLines = new HashMap<>();
  private final Map<String, HostTensor> initialValues = new LinkedHashMap<>();
  private final List<String> sitePaths = new ArrayList<>();
  private final Map<String, String> partRevisions = new TreeMap<>();
  private final Scale scale;
  private final int seed;
  private final Options attentionOptions;
  private final String attentionName;
  private final List<String> sitePatterns;
  private final boolean isDiagnostic;
  private String latestLayerPath = "";

  /// @param isDiagnostic whether to record each tensor's source line and to check each block's
  ///   output
  Tracer(PluginRegistry pluginRegistry, Options recipe, boolean isDiagnostic) {
    this.isDiagnostic = isDiagnostic;
    this.pluginRegistry = pluginRegistry;
    scale = ModelScales.of(recipe);
    seed = recipe.get(RecipeSchema.TRAIN).get(RecipeSchema.SEED);
    attentionOptions = recipe.get(RecipeSchema.ATTENTION);
    List<String> configuredPatterns = attentionOptions.get(RecipeSchema.ATTENTION_SITES);
    attentionName = attentionOptions.get(RecipeSchema.ATTENTION_NAME);
    sitePatterns = attentionName.equals(RecipeSchema.NO_ATTENTION) ? List.of() : configuredPatterns;
  }

  GraphBuilder getGraph() {
    return graphBuilder;
  }

  Map<String, HostTensor> getInitialValues() {
    return initialValues;
  }

  Map<String, String> getPartRevisions() {
    return partRevisions;
  }

  /// Applies `action` to the part that the `use` key of `section` names.
  <T extends Configurable, R> R tracePart(Class<T> role, Options section, Function<T, R> action) {
    return tracePart(
        role,
        section.text(OptionSpec.USE_KEY),
        null,
        part -> {
          section.declare(part.listOptions());
          return action.apply(part);
        });
  }

  /// @param layer the scope of a part that is one layer; null for a part that has many or none
  private <T, R> R tracePart(
      Class<T> role, String name, @Nullable Scope layer, Function<T, R> action) {
    latestLayerPath = "";
    try {
      return pluginRegistry.withPart(
          role,
          name,
          part -> {
            partRevisions.computeIfAbsent(
                PluginRegistry.getRoleName(role) + " " + name,
                _ -> BundleChecksum.computeRevision(part));
            return action.apply(part);
          });
    } catch (LotusException e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      // A third-party part can throw any exception, which must never terminate a running job.
      String layerText =
          layer != null
              ? " at " + layer.path()
              : latestLayerPath.isEmpty() ? "" : " at or after " + latestLayerPath;
      String prefix =
          "%s '%s' cannot be built%s (%s): "
              .formatted(PluginRegistry.getRoleName(role), name, layerText, findSourceLine(e));
      throw e instanceof IllegalArgumentException
          ? new ShapeException(prefix + e.getMessage(), e)
          : new BadInputException(prefix + e, e);
    }
  }

  @Override
  public Scale scale() {
    return scale;
  }

  @Override
  public Tensor variable(Op.Variable variable, Initializer initializer) {
    latestLayerPath = variable.name().replaceFirst("\\.[^.]*$", "");
    HostTensor value =
        initialValues.computeIfAbsent(
            variable.name(),
            name -> {
              // Seeded by name, so that initial values do not depend on the rest of the recipe.
              RandomGenerator random = new SplittableRandom(((long) seed << 32) ^ name.hashCode());
              HostTensor hostTensor = HostTensor.createZeros(variable.shape());
              for (int i = 0; i < hostTensor.values().length; i++) {
                hostTensor.values()[i] = (float) initializer.value(i, random);
              }
              return hostTensor;
            });
    if (!value.shape().equals(variable.shape())) {
      throw new IllegalArgumentException(variable.name() + " is declared with two shapes");
    }
    return graphBuilder.apply(variable);
  }

  @Override
  public Tensor block(String name, Tensor x, Scope scope, Block.Spec spec) {
    Tensor result = tracePart(Block.class, name, scope, block -> block.apply(x, scope, spec));
    latestLayerPath = scope.path();
    if (isDiagnostic && x.shape().size() == 4) {
      List<Integer> shape = x.shape();
      IntUnaryOperator divideSize =
          size -> size == ShapeInference.DYNAMIC ? size : Math.ceilDiv(size, spec.stride());
      requireShape(
          "block",
          name,
          scope,
          result,
          List.of(
              shape.get(0),
              spec.width(),
              divideSize.applyAsInt(shape.get(2)),
              divideSize.applyAsInt(shape.get(3))));
    }
    return result;
  }

  @Override
  public Tensor site(Scope scope, Tensor x) {
    sitePaths.add(scope.path());
    Tensor result = x;
    if (sitePatterns.stream().anyMatch(pattern -> matchesGlob(pattern, scope.path()))) {
      Scope layer = scope.child(attentionName);
      result =
          tracePart(
              Attention.class,
              attentionName,
              layer,
              part -> {
                attentionOptions.declare(part.listOptions());
                return part.apply(x, layer, attentionOptions);
              });
      requireShape("attention", attentionName, layer, result, x.shape());
    }
    latestLayerPath = scope.path();
    graphBuilder.addOutput(InferenceIoNames.SITE_PREFIX + scope.path(), result);
    return result;
  }

  /// Each pattern that the recipe lists explicitly must match at least one site.
  void rejectUnusedPatterns() {
    for (String pattern : sitePatterns) {
      if (attentionOptions.keys().contains(RecipeSchema.ATTENTION_SITES.getKey())
          && sitePaths.stream().noneMatch(sitePath -> matchesGlob(pattern, sitePath))) {
        throw BadInputException.unknown("attention site", pattern, sitePaths);
      }
    }
  }

  private void requireShape(
      String role, String name, Scope layer, Tensor result, List<Integer> expectedShape) {
    if (!result.shape().equals(expectedShape)) {
      throw new ShapeException(
          "%s '%s' changed the shape to %s instead of %s at %s (%s)"
              .formatted(
                  role,
                  name,
                  result.shape(),
                  expectedShape,
                  layer.path(),
                  sourceLines.getOrDefault(result, UNKNOWN_SOURCE)));
    }
  }

  private void recordSourceLine(Tensor tensor) {
    if (isDiagnostic) {
      sourceLines.put(tensor, findSourceLine(new Throwable()));
    }
  }

  /// The innermost stack frame of a plug-in, such as `MyGate.java:21`.
  private static String findSourceLine(Throwable throwable) {
    return Stream.of(throwable.getStackTrace())
        .filter(frame -> !CORE_CLASS_PATTERN.matcher(frame.getClassName()).matches())
        .findFirst()
        .filter(frame -> frame.getLineNumber() > 0)
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .orElse(UNKNOWN_SOURCE);
  }

  private static boolean matchesGlob(String pattern, String sitePath) {
    return sitePath.matches(
        Pattern.quote(pattern.toLowerCase(Locale.ROOT)).replace("*", "\\E.*\\Q"));
  }
}
