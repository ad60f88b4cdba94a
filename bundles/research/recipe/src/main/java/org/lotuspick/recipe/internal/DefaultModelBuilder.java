package org.lotuspick.recipe.internal;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.network.Backbone;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Neck;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Box;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.recipe.LossIoNames;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeSchema;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.TrainingConfig;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Traces the backbone, neck, head, loss and optimizer into one set of graphs.
@Component
public final class DefaultModelBuilder implements ModelBuilder {
  private static final Pattern LEVEL_PATTERN = Pattern.compile("[Pp](\\d)");

  private final PluginRegistry pluginRegistry;

  @Activate
  public DefaultModelBuilder(@Reference PluginRegistry pluginRegistry) {
    this.pluginRegistry = pluginRegistry;
  }

  @Override
  public TrainableModel buildNetwork(Recipe recipe, List<String> classNames, List<Box> boxes) {
    try {
      return traceNetwork(recipe, classNames, boxes);
    } catch (ShapeException e) {
      // Heights and widths are dynamic in a trace, so a wrong layer may fail only in a later one. A
      // second trace, with a concrete size and stricter checks, throws at the first wrong layer.
      Options options = recipe.toOptions();
      int size = ModelBuilder.getInputSize(options);
      Tracer tracer = new Tracer(pluginRegistry, options, /* isDiagnostic= */ true);
      Tensor image =
          tracer.getGraph().addInput(InferenceIoNames.IMAGE, ShapeInference.DYNAMIC, 3, size, size);
      traceLayers(tracer, options, image, classNames, boxes);
      throw e;
    }
  }

  private TrainableModel traceNetwork(Recipe recipe, List<String> classNames, List<Box> boxes) {
    Options options = recipe.toOptions();
    int inputSize = ModelBuilder.getInputSize(options);
    Tracer tracer = new Tracer(pluginRegistry, options, /* isDiagnostic= */ false);
    Tensor image = InferenceIoNames.addImageInput(tracer.getGraph());
    int maxStride = traceLayers(tracer, options, image, classNames, boxes);
    tracer.rejectUnusedPatterns();

    Graph fullGraph = tracer.getGraph().build();
    Map<Boolean, List<String>> outputsByIsTraining =
        fullGraph.outputs().keySet().stream()
            .collect(Collectors.partitioningBy(LossIoNames::isTrainingOutput));
    Graph inferenceGraph = fullGraph.selectOutputs(requireNonNull(outputsByIsTraining.get(false)));
    Graph trainingGraph = fullGraph.selectOutputs(requireNonNull(outputsByIsTraining.get(true)));

    requireCompatibleShapes(inferenceGraph, inputSize);

    Options optimizerOptions = options.get(RecipeSchema.OPTIMIZER);
    double learningRate =
        tracer.tracePart(
            Optimizer.class,
            optimizerOptions,
            part -> optimizerOptions.get(part.declareLearningRate()));
    TrainingConfig config = TrainingConfig.of(options, learningRate);
    double maxGradientNorm = options.get(RecipeSchema.TRAIN).get(RecipeSchema.MAX_GRADIENT_NORM);
    Graph optimizerGraph =
        tracer.tracePart(
            Optimizer.class,
            optimizerOptions,
            part ->
                OptimizerGraphBuilder.traceOptimizerStep(
                    part,
                    optimizerOptions,
                    maxGradientNorm,
                    fullGraph.listVariables(),
                    trainingGraph.listVariables()));

    // These sections are validated by the sample loader and the dataset loader.
    options.value(RecipeSchema.AUGMENT.getKey());
    options.value("data");
    // These keys are validated here, and read from the metadata.
    ModelBuilder.getTileSize(options);
    options.get(RecipeSchema.TRAIN).get(RecipeSchema.EMA_DECAY);
    options.rejectUnknown();
    Model.ModelMetadata metadata =
        new Model.ModelMetadata(recipe.name(), recipe.values(), classNames, inputSize, maxStride);
    return new TrainableModel(
        metadata,
        config,
        tracer.getPartRevisions(),
        inferenceGraph,
        trainingGraph,
        optimizerGraph,
        tracer.getInitialValues());
  }

  /// Traces the backbone, the neck and the head, and returns the largest stride.
  private static int traceLayers(
      Tracer tracer, Options options, Tensor image, List<String> classNames, List<Box> boxes) {
    int inputSize = ModelBuilder.getInputSize(options);
    Options backboneOptions = options.get(RecipeSchema.BACKBONE);
    List<Level> pyramid =
        tracer.tracePart(
            Backbone.class,
            backboneOptions,
            part -> part.apply(image, new Scope(tracer, "backbone"), backboneOptions));
    int maxStride = pyramid.getLast().stride();
    if (inputSize % maxStride != 0) {
      throw options.invalid(RecipeSchema.INPUT_SIZE, "a multiple of " + maxStride);
    }

    List<Level> levels = traceNeck(tracer, options.get(RecipeSchema.NECK), pyramid);
    traceHead(
        tracer,
        options,
        image,
        levels,
        new Head.Task(classNames.size(), inputSize, boxes, pyramid));
    return maxStride;
  }

  private static List<Level> traceNeck(Tracer tracer, Options neckOptions, List<Level> pyramid) {
    List<Integer> levelNumbers = parseLevelNumbers(neckOptions, pyramid);
    return tracer.tracePart(
        Neck.class,
        neckOptions,
        part ->
            part.apply(
                pyramid,
                levelNumbers.getFirst(),
                levelNumbers.getLast(),
                new Scope(tracer, "neck"),
                neckOptions));
  }

  /// Adds the inference outputs and the loss components to the graph.
  private static void traceHead(
      Tracer tracer, Options recipe, Tensor image, List<Level> levels, Head.Task baseTask) {
    Options headOptions = recipe.get(RecipeSchema.HEAD);
    double minBoxSize = headOptions.get(RecipeSchema.MIN_BOX_SIZE);
    if (minBoxSize > baseTask.size()) {
      throw headOptions.invalid(RecipeSchema.MIN_BOX_SIZE, "from 0 to " + baseTask.size());
    }
    Head.Task task =
        new Head.Task(
            baseTask.classes(),
            baseTask.size(),
            baseTask.boxes().stream().map(box -> box.widened(minBoxSize)).toList(),
            baseTask.backbone());
    GraphBuilder graphBuilder = tracer.getGraph();
    Options lossOptions = recipe.get(RecipeSchema.LOSS);
    tracer.tracePart(
        Head.class,
        headOptions,
        part -> {
          Head.Predictions predictions =
              part.apply(levels, task, new Scope(tracer, "head"), headOptions);
          addInferenceOutputs(graphBuilder, predictions);
          if (headOptions.get(Model.ModelMetadata.EXPECTED_IOU)
              && predictions.prototypes().isEmpty()) {
            throw headOptions.invalid(Model.ModelMetadata.EXPECTED_IOU, "false without masks");
          }
          if (minBoxSize > 0) {
            if (predictions.prototypes().isEmpty()) {
              throw headOptions.invalid(RecipeSchema.MIN_BOX_SIZE, "0 without masks");
            }
            graphBuilder.addOutput(
                InferenceIoNames.MIN_BOX_SIZE, graphBuilder.addConstant(minBoxSize));
          }
          TracedTargets targets = new TracedTargets(tracer, lossOptions);
          addLossOutputs(
              image, predictions.losses(targets, lossOptions.get(RecipeSchema.LOSS_WEIGHTS)));
          targets.markSparseMaps();
          return predictions;
        });
  }

  /// Heights and widths are dynamic during tracing, so only a concrete size reveals a mismatch.
  private static void requireCompatibleShapes(Graph inferenceGraph, int inputSize) {
    try {
      InferenceIoNames.inferShapes(inferenceGraph, inputSize);
    } catch (IllegalArgumentException e) {
      throw new ShapeException("the recipe's parts have incompatible shapes: " + e.getMessage(), e);
    }
  }

  private static void addInferenceOutputs(GraphBuilder graphBuilder, Head.Predictions predictions) {
    predictions
        .raw()
        .forEach((name, featureMap) ->
            graphBuilder.addOutput(InferenceIoNames.RAW_PREFIX + name, featureMap));
    predictions
        .anchors()
        .forEach((name, shapes) ->
            graphBuilder.addOutput(InferenceIoNames.ANCHORS_PREFIX + name, shapes));
    predictions
        .getAuxiliaryOutputs()
        .forEach((name, featureMap) ->
            graphBuilder.addOutput(InferenceIoNames.AUXILIARY_PREFIX + name, featureMap));
    if (predictions.isNmsFree()) {
      graphBuilder.addOutput(InferenceIoNames.NMS_FREE, graphBuilder.addConstant(1));
    }
    predictions
        .prototypes()
        .ifPresent(featureMap -> graphBuilder.addOutput(InferenceIoNames.PROTOTYPES, featureMap));
    Head.Candidates candidates =
        predictions.decode(graphBuilder.addInput(InferenceIoNames.THRESHOLD));
    Boxes boxes = candidates.boxes();
    graphBuilder.addOutput(
        InferenceIoNames.BOXES,
        Tensor.concat(1, boxes.x(), boxes.y(), boxes.width(), boxes.height()));
    graphBuilder.addOutput(InferenceIoNames.SCORES, candidates.scores());
    if (candidates.coefficients() != null) {
      graphBuilder.addOutput(InferenceIoNames.COEFFICIENTS, candidates.coefficients());
    }
  }

  /// Scales the loss by the batch size, so micro-batch gradients sum to the full batch's gradient.
  private static void addLossOutputs(Tensor image, Map<String, Tensor> losses) {
    GraphBuilder graphBuilder = image.graph();
    losses.forEach(
        (name, loss) -> graphBuilder.addOutput(LossIoNames.LOSS_COMPONENT_PREFIX + name, loss));
    Tensor totalLoss = losses.values().stream().reduce(Tensor::plus).orElseThrow();
    graphBuilder.addOutput(EngineSession.LOSS, totalLoss.times(image.size(0)));
  }

  private static List<Integer> parseLevelNumbers(Options neckOptions, List<Level> pyramid) {
    List<Integer> levelNumbers =
        neckOptions.get(RecipeSchema.LEVELS).stream()
            .map(LEVEL_PATTERN::matcher)
            .map(matcher -> matcher.matches() ? Integer.parseInt(matcher.group(1)) : -1)
            .toList();
    if (levelNumbers.isEmpty()
        || Collections.indexOfSubList(pyramid.stream().map(Level::number).toList(), levelNumbers)
            < 0) {
      throw neckOptions.invalid(
          RecipeSchema.LEVELS,
          "consecutive levels from P%s to P%s, finest first"
              .formatted(pyramid.getFirst().number(), pyramid.getLast().number()));
    }
    return levelNumbers;
  }
}
