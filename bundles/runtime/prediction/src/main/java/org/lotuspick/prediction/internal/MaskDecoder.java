package org.lotuspick.prediction.internal;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.Letterbox;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.prediction.internal.PrototypeSource.Patch;

/// Decodes the masks of detections from the prototype patches that their boxes overlap.
///
/// @param usesExpectedIou see [org.lotuspick.model.Model.ModelMetadata#usesExpectedIou]
record MaskDecoder(PrototypeSource source, boolean usesExpectedIou) {
  /// An instance's mask, in source image pixels, and its final score.
  record ScoredMask(Mask mask, double score) {}

  /// Computes the prototype patches that `detections` need.
  ///
  /// @return a function from an index in `detections` to its mask; it does not use the engine
  IntFunction<ScoredMask> readPrototypes(
      List<Candidate> detections,
      CompiledGraph.GraphOutputs trunkOutputs,
      Image inputImage,
      Letterbox letterbox) {
    PrototypeSource.Prototypes prototypes = source.openPrototypes(trunkOutputs, inputImage);
    int stride = inputImage.width() / prototypes.grid().getWidth();
    List<MaskUpsampler> upsamplers =
        detections.stream()
            .map(detection ->
                new MaskUpsampler(detection.box(), letterbox, stride, prototypes.grid()))
            .toList();
    List<GridRegion> requiredRegions =
        upsamplers.stream()
            .flatMap(upsampler ->
                upsampler
                    .getPrototypeRegion()
                    .listOverlappingTiles(prototypes.patchSize())
                    .stream())
            .distinct()
            .toList();
    Map<GridRegion, Patch> patches = prototypes.patchReader().apply(requiredRegions);

    HostTensor coefficients = trunkOutputs.readOutput(InferenceIoNames.COEFFICIENTS);
    int prototypeCount = coefficients.shape().get(1);
    return index -> {
      MaskUpsampler upsampler = upsamplers.get(index);
      Candidate detection = detections.get(index);
      int offset = detection.rowIndex() * prototypeCount;
      float[] maskCoefficients =
          Arrays.copyOfRange(coefficients.values(), offset, offset + prototypeCount);
      float[][] probabilityRows =
          computeProbabilities(
              upsampler.getPrototypeRegion(), maskCoefficients, patches, prototypes.patchSize());
      MaskProbabilities probabilities =
          usesExpectedIou
              ? MaskProbabilities.thresholdAtBestIou(probabilityRows)
              : MaskProbabilities.thresholdAtHalfPeak(probabilityRows);
      return new ScoredMask(
          upsampler.upsampleMask(probabilities), detection.score() * probabilities.scoreFactor());
    };
  }

  /// Computes σ(coefficients · prototypes) for `region`, row by row.
  private float[][] computeProbabilities(
      GridRegion region, float[] coefficients, Map<GridRegion, Patch> patches, int patchSize) {
    float[][] probabilities = new float[region.getHeight()][region.getWidth()];
    float[] logits = new float[patchSize * patchSize];
    float[] plane = new float[patchSize * patchSize];
    for (GridRegion patchRegion : region.listOverlappingTiles(patchSize)) {
      Patch patch = requireNonNull(patches.get(patchRegion));
      GridRegion overlapRegion = patchRegion.intersect(region);
      int length = overlapRegion.getHeight() * patchSize;
      Arrays.fill(logits, 0);
      for (int k = 0; k < coefficients.length; k++) {
        int firstRow = k * patchSize + overlapRegion.y1() - patchRegion.y1();
        // The copy lets both arrays share an index, without which the loop is not vectorized.

        System.arraycopy(patch.values(), patch.offset() + firstRow * patchSize, plane, 0, length);
        addScaledValues(logits, plane, coefficients[k], length);
      }
      for (int y = overlapRegion.y1(); y < overlapRegion.y2(); y++) {
        float[] row = probabilities[y - region.y1()];
        int rowOffset = (y - overlapRegion.y1()) * patchSize - patchRegion.x1();
        for (int x = overlapRegion.x1(); x < overlapRegion.x2(); x++) {
          row[x - region.x1()] = 1 / (1 + (float) Math.exp(-logits[rowOffset + x]));
        }
      }
    }
    return probabilities;
  }

  private static void addScaledValues(float[] sums, float[] values, float factor, int length) {
    for (int i = 0; i < length; i++) {
      sums[i] += factor * values[i];
    }
  }
}
