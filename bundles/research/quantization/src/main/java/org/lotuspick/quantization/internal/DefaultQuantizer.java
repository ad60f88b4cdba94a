package org.lotuspick.quantization.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.evaluation.EvaluationMetrics;
import org.lotuspick.evaluation.Evaluator;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Letterbox;
import org.lotuspick.imaging.Tiling;
import org.lotuspick.imaging.Warps;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.quantization.Quantizer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Calibrates activation ranges, and keeps the most sensitive layers in floating point.
@Component
public final class DefaultQuantizer implements Quantizer {
  private static final BackendConfig FP32_BACKEND =
      new BackendConfig(BackendConfig.AUTO_ENGINE, Device.CPU, Precision.FP32);
  private static final BackendConfig DEFAULT_BACKEND =
      new BackendConfig(BackendConfig.AUTO_ENGINE, Device.CPU, Precision.AUTO);
  private static final int CALIBRATION_IMAGE_COUNT = 64;
  private static final int ACCURACY_CHECK_IMAGE_COUNT = 128;
  private static final int MAX_FALLBACK_ITERATIONS = 4;

  /// A group is sensitive if its fraction of the noise is this many times its fraction of FLOPs.
  private static final double SENSITIVITY_THRESHOLD = 10;

  private final PluginRegistry registry;
  private final DetectorFactory detectorFactory;

  @Activate
  public DefaultQuantizer(
      @Reference PluginRegistry registry, @Reference DetectorFactory detectorFactory) {
    this.registry = registry;
    this.detectorFactory = detectorFactory;
  }

  @Override
  public QuantizationResult quantize(
      Model model, Dataset dataset, double tolerance, Progress progress) {
    if (model.isQuantized()) {
      throw new BadInputException("the model is quantized already; start from the original");
    }
    if (dataset.training().isEmpty()) {
      throw new BadInputException(dataset.source() + " has no training images to calibrate on");
    }
    Model optimizedModel = optimizeModel(model);
    ActivationCalibrator calibrator =
        new ActivationCalibrator(
            () -> FP32_BACKEND.openSession(registry),
            optimizedModel,
            loadCalibrationImages(model.metadata(), dataset.training()),
            progress);
    SequencedMap<QuantizationGroup, Op.Quantize> quantizeOps =
        calibrator.calibrateGroups(
            QuantizationGroup.findGroups(optimizedModel.graph(), model.metadata().size()));
    Map<QuantizationGroup, Double> noiseByGroup = calibrator.measureNoise(quantizeOps);
    ToDoubleFunction<QuantizationGroup> sensitivity =
        group -> requireNonNull(noiseByGroup.get(group)) / group.flopsFraction();
    Deque<QuantizationGroup> quantizedGroups =
        new ArrayDeque<>(
            quantizeOps.keySet().stream()
                .sorted(Comparator.comparingDouble(sensitivity).reversed())
                .toList());
    DoubleSupplier remainingNoise =
        () -> quantizedGroups.stream().mapToDouble(noiseByGroup::get).sum();
    double totalNoise = remainingNoise.getAsDouble();
    quantizedGroups.removeIf(
        group -> sensitivity.applyAsDouble(group) > SENSITIVITY_THRESHOLD * totalNoise);

    List<Example> checkExamples =
        Evaluator.sampleEvenly(dataset.training(), ACCURACY_CHECK_IMAGE_COUNT);
    EvaluationMetrics referenceMetrics =
        evaluateModel(model, FP32_BACKEND, dataset, checkExamples, progress);
    Model quantizedModel = quantizeGroups(optimizedModel, quantizeOps, quantizedGroups);
    for (int iteration = 0;
        computeMapDrop(
                referenceMetrics,
                evaluateModel(quantizedModel, DEFAULT_BACKEND, dataset, checkExamples, progress))
            > tolerance;
        iteration++) {
      if (iteration == MAX_FALLBACK_ITERATIONS || quantizedGroups.size() < 2) {
        progress.note("mAP50 on the training images still drops by more than " + tolerance);
        break;
      }
      double targetNoise = remainingNoise.getAsDouble() / 2;
      while (quantizedGroups.size() > 1 && remainingNoise.getAsDouble() > targetNoise) {
        quantizedGroups.removeFirst();
      }
      quantizedModel = quantizeGroups(optimizedModel, quantizeOps, quantizedGroups);
    }
    return new QuantizationResult(
        quantizedModel,
        evaluateModel(model, FP32_BACKEND, dataset, dataset.validation(), progress),
        evaluateModel(quantizedModel, DEFAULT_BACKEND, dataset, dataset.validation(), progress),
        quantizedGroups.stream().mapToDouble(QuantizationGroup::flopsFraction).sum(),
        quantizeOps.keySet().stream()
            .filter(group -> !quantizedGroups.contains(group))
            .flatMap(group -> group.listLayerNames(optimizedModel.graph()))
            .toList());
  }

  /// Calibration uses the optimized graph. Site outputs would retain the layers that it replaces.
  private static Model optimizeModel(Model model) {
    List<String> outputNames = new ArrayList<>(model.graph().outputs().keySet());
    outputNames.removeIf(name -> name.startsWith(InferenceIoNames.SITE_PREFIX));
    return model.withGraph(
        GraphOptimizer.optimizeForInference(model.graph().selectOutputs(outputNames)));
  }

  private static Model quantizeGroups(
      Model model,
      Map<QuantizationGroup, Op.Quantize> quantizeOps,
      Collection<QuantizationGroup> groups) {
    Map<QuantizationGroup, Op.Quantize> selectedOps = new HashMap<>(quantizeOps);
    selectedOps.keySet().retainAll(groups);
    return model.withGraph(ActivationCalibrator.insertQuantizeOps(model.graph(), selectedOps));
  }

  /// The letterboxed inputs for a subset of `examples`: one tile of each if the model is tiled.
  private static List<Image> loadCalibrationImages(
      Model.ModelMetadata metadata, List<Example> examples) {
    List<Image> inputImages = new ArrayList<>();
    for (Example example : Evaluator.sampleEvenly(examples, CALIBRATION_IMAGE_COUNT)) {
      Image image = ImageCodec.read(example.image());
      int tileSize = metadata.readTileSize();
      List<Box> tiles =
          tileSize == 0
              ? List.of()
              : new Tiling(image.width(), image.height(), tileSize).listTiles();
      Image region =
          tiles.isEmpty() ? image : Warps.crop(image, tiles.get(inputImages.size() % tiles.size()));
      inputImages.add(
          Letterbox.of(region.width(), region.height(), metadata.size(), metadata.size())
              .apply(region));
    }
    return inputImages;
  }

  private EvaluationMetrics evaluateModel(
      Model model,
      BackendConfig backend,
      Dataset dataset,
      List<Example> examples,
      Progress progress) {
    try (Detector detector =
        detectorFactory.open(model, DetectorSettings.EVALUATION_DEFAULTS.withBackend(backend))) {
      return new Evaluator(dataset.classes(), examples, null)
          .analyzeErrors(detector, model.metadata().size(), progress)
          .metrics();
    }
  }

  private static double computeMapDrop(
      EvaluationMetrics fp32Metrics, EvaluationMetrics int8Metrics) {
    double boxMapDrop = fp32Metrics.box().map50() - int8Metrics.box().map50();
    return fp32Metrics.mask() == null || int8Metrics.mask() == null
        ? boxMapDrop
        : Math.max(boxMapDrop, fp32Metrics.mask().map50() - int8Metrics.mask().map50());
  }
}
