package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.PoseSource;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.part.PluginRegistry.PluginInfo;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.commands.internal.OptionEntry;
import org.lotuspick.commands.internal.OptionVocabulary;
import org.lotuspick.commands.research.internal.RecipeSchemaProvider;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.internal.DefaultModelBuilder;
import org.lotuspick.testkit.TestDataPaths;
import org.lotuspick.testkit.TestParts;
import org.lotuspick.visualization.internal.ImageVisualizer;

final class DeclaredOptionsTest {
  private static final TestParts PARTS = TestParts.fromClassPath(new ImageVisualizer());
  private static final List<OptionSpec<?>> RECIPE_OPTIONS =
      new RecipeSchemaProvider().listRecipeOptions();
  private static final OptionVocabulary VOCABULARY =
      new OptionVocabulary(PARTS, List.of(new RecipeSchemaProvider()));

  /// The recipe section that selects a part of each traced role.
  private static final Map<String, String> SECTIONS_BY_ROLE =
      Map.of(
          "backbone",
          "backbone",
          "neck",
          "neck",
          "head",
          "head",
          "attention",
          "attention",
          "box-loss",
          "loss.box",
          "mask-loss",
          "loss.mask",
          "optimizer",
          "optimizer");

  static Stream<PluginInfo> listConfigurableParts() {
    return PARTS.listParts().stream()
        .filter(part -> Configurable.class.isAssignableFrom(findRole(part)));
  }

  @ParameterizedTest
  @MethodSource("listConfigurableParts")
  void readsExactlyTheDeclaredKeys(PluginInfo part, @TempDir Path directory) throws Exception {
    if (SECTIONS_BY_ROLE.containsKey(part.role())) {
      List<String> recipeKeys = listKeys(OptionEntry.flattenOptions("", RECIPE_OPTIONS));
      assertThat(traceRequestedKeys(findRole(part), part).filter(key -> !recipeKeys.contains(key)))
          .containsExactlyInAnyOrderElementsOf(listKeys(VOCABULARY.listPartEntries(part)));
    } else {
      assertThat(openPart(part, directory).listRequestedKeys())
          .containsExactlyInAnyOrderElementsOf(
              listKeys(
                  OptionEntry.flattenOptions("", PARTS.listOptions(part.role(), part.name()))));
    }
  }

  @Test
  void matchesConfigurationReference() throws IOException {
    Path checkout = TestDataPaths.getCheckoutDirectory();
    Path generatedFile = checkout.resolve("it-tests/target/configuration.md");
    Files.createDirectories(checkout.resolve("it-tests/target"));
    Files.writeString(
        generatedFile,
        ConfigurationReference.generateMarkdown(
            RECIPE_OPTIONS,
            listConfigurableParts().filter(part -> !part.name().equals("example")).toList(),
            VOCABULARY));

    assertThat(checkout.resolve("docs/configuration.md"))
        .as("stale; regenerate it with: cp it-tests/target/configuration.md docs/")
        .hasSameTextualContentAs(generatedFile);
  }

  @ParameterizedTest
  @CsvSource({
    "optimizer.lr=0.1, did you mean 'optimizer.rate'?",
    "lr0=0.1, did you mean 'optimizer.rate'?",
    "train.lr=0.1, did you mean 'optimizer.rate'?",
    "weight_decay=0.1, did you mean 'optimizer.decay'?",
    "train.batch_size=4, did you mean 'train.batch'?",
    "imgsz=64, did you mean 'size'?",
    "loss.gains.cls=1, did you mean 'loss.gains.class'?",
    "optimizer=Adam, did you mean 'adamw'?",
    "head.prototypes=8, head.prototypes has no effect",
    "train.ema-decay=2, train.ema-decay must be from 0 to 1",
  })
  void explainsInvalidSetting(String setting, String expectedMessage) {
    assertThatThrownBy(() -> ModelFixtures.buildTinyModel("yolov5n", "optimizer=sgd", setting))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void appliesEmaDecayAndGradientClippingNorm() {
    TrainableModel defaultModel = ModelFixtures.buildTinyModel("yolov5n", "optimizer=sgd");
    TrainableModel model =
        ModelFixtures.buildTinyModel(
            "yolov5n", "optimizer=sgd", "train.ema-decay=0.5", "train.max-gradient-norm=3");

    assertThat(defaultModel.readEmaDecay()).isEqualTo(0.9999);
    assertThat(model.readEmaDecay()).isEqualTo(0.5);
    assertThat(model.optimizerGraph()).isNotEqualTo(defaultModel.optimizerGraph());
    assertThat(
            ModelFixtures.buildTinyModel("yolov5n", "optimizer=sgd", "train.max-gradient-norm=10")
                .optimizerGraph())
        .isEqualTo(defaultModel.optimizerGraph());
  }

  @Test
  void completesKeysAndValuesOfEachCommand() {
    assertThat(VOCABULARY.words("--set", List.of("train")))
        .contains(
            "train.epochs=",
            "attention=cbam",
            "attention=none",
            "attention.reduction=",
            "neck.fuse=c2f",
            "loss.gains.box=",
            "loss.cells=paper",
            "augment.hsv.hue=",
            "data.crowds=objects")
        .doesNotContain("confidence=");
    assertThat(VOCABULARY.words("--set", List.of("robot", "start")))
        .contains("nmsIou=", "sinks.page.port=", "locator.distance=", "strategy.locator.distance=");
    assertThat(VOCABULARY.words("--set", List.of("pick")))
        .contains("source.preset=hand", "locator.distance=", "strategy.locator.distance=")
        .doesNotContain("source.use=", "sinks.page.port=");
    assertThat(VOCABULARY.words("--set", List.of("predict")))
        .allMatch(setting -> setting.startsWith("source."));
  }

  @Test
  void describesPartsAndSections() {
    assertThat(findHelp("cbam")).contains("attention.reduction: integer; at least 1; default: 16");
    assertThat(findHelp("optimizer")).contains("optimizer.momentum", "learning rate", "  sgd: ");
    assertThat(findHelp("train"))
        .contains("batch size", "EMA")
        .doesNotContain("optimizer.momentum");
    assertThat(findHelp("robust")).contains("locator robust", "pairing robust", "depth robust");
    assertThat(findHelp("locator", "robust"))
        .contains("strategy.locator.distance: number (m)")
        .doesNotContain("pairing");
    assertThat(VOCABULARY.findHelp(List.of("nothing"))).isEmpty();
  }

  @Test
  void readsRobotKeysInBothSpellings() {
    for (String key : List.of("locator.distance", "strategy.locator.distance")) {
      PipelineConfig config =
          PipelineConfig.read(null, Map.of(key, 0.07, "nmsIou", 0.3), Path.of(""));

      assertThat(config.strategyOptions().section("locator").value("distance")).contains(0.07);
      assertThat(config.detectorSettings().iouThreshold()).isEqualTo(0.3);
    }
  }

  private static String findHelp(String... topicTokens) {
    return VOCABULARY.findHelp(List.of(topicTokens)).orElseThrow();
  }

  private static List<String> listKeys(List<OptionEntry> entries) {
    return entries.stream().map(OptionEntry::key).toList();
  }

  private static Class<?> findRole(PluginInfo part) {
    return PARTS.listRoles().stream()
        .filter(role -> PluginRegistry.getRoleName(role).equals(part.role()))
        .findFirst()
        .orElseThrow();
  }

  /// Builds a segmenter with `part`, and returns the keys read from the sections that it received.
  private static <T> Stream<String> traceRequestedKeys(Class<T> role, PluginInfo part) {
    List<Options> sections = new ArrayList<>();
    PARTS.withPart(
        role,
        part.name(),
        instance -> PARTS.addPart(role, "recorded-part", recordOptions(role, instance, sections)));
    try {
      // The example head predicts no masks.
      String recipeName =
          part.role().equals("head") && part.name().equals("example") ? "yolov5n" : "yolov5n-seg";
      Recipe recipe =
          ModelFixtures.RECIPE_LOADER
              .loadRecipe(recipeName)
              .withSettings(
                  List.of(
                      "size=64",
                      "scale=[0.25, 0.1]",
                      "optimizer=sgd",
                      SECTIONS_BY_ROLE.get(part.role()) + "=recorded-part"));
      new DefaultModelBuilder(PARTS).buildNetwork(recipe, ModelFixtures.CLASS_NAMES, List.of());
    } finally {
      PARTS.removePart(role, "recorded-part");
    }
    assertThat(sections).isNotEmpty();
    return sections.stream().distinct().flatMap(section -> section.listRequestedKeys().stream());
  }

  private static <T> T recordOptions(Class<T> type, Object target, List<Options> sections) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> {
              Stream.ofNullable(arguments)
                  .flatMap(Stream::of)
                  .filter(Options.class::isInstance)
                  .map(Options.class::cast)
                  .forEach(sections::add);
              Object result = method.invoke(target, arguments);
              return result instanceof Head.Predictions
                  ? recordOptions(Head.Predictions.class, result, sections)
                  : result;
            }));
  }

  /// Lets a part that is not traced read its options, and returns them.
  private static Options openPart(PluginInfo part, Path directory) throws Exception {
    try (Lease<?> lease = PARTS.acquireLease(findRole(part), part.name());
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String url = "ws://127.0.0.1:" + server.getLocalPort();
      Map<String, Object> values = new HashMap<>();
      Options options = new Options("", values);
      // An unknown key stops the camera source before it starts its driver.
      values.putAll(Map.of("unknown", 1, "url", url, "port", 0, "width", 160));
      String source =
          switch (part.name()) {
            case "rosbridge" -> url;
            case "pond", "realsense" -> part.name();
            default -> directory.resolve("missing").toString();
          };
      try {
        switch (lease.part()) {
          case Augmentation augmentation -> augmentation.configure(options);
          case Pairing pairing -> pairing.prepare(options);
          case PointLocator locator -> locator.prepare(options);
          case DepthEstimator estimator -> estimator.prepare(options);
          case TargetSink sink -> sink.open(options, directory).close();
          case PoseSource poseSource -> poseSource.open(source, options).close();
          case FrameSource frameSource -> frameSource.open(source, options).close();
          default -> throw new AssertionError("the role " + part.role() + " is not covered");
        }
      } catch (BadInputException e) {
        assertThat(e.getMessage()).containsAnyOf("unknown key", source);
      }
      return options;
    }
  }
}
