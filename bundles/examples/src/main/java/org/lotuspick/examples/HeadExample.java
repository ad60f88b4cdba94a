package org.lotuspick.examples;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.Supervision;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Uses only the finest level: each target is assigned to the grid cell that contains its center.
@Component
@Part(name = "example", summary = "One box for each cell of the finest level")
public final class HeadExample implements Head {
  @Override
  public Predictions apply(List<Level> levels, Task task, Scope scope, Options options) {
    Level level = levels.getFirst();
    Initializer biasInitializer = (index, _) -> index < 4 ? 0 : -5;
    Conv conv = Conv.of(4 + task.classes(), 1).withBias(biasInitializer);
    return new CenterPredictions(scope.conv("centres", level.features(), conv), level.stride());
  }

  /// Each cell predicts x, y, width and height, then a logit for each class.
  private record CenterPredictions(Tensor featureMap, int stride) implements Predictions {
    @Override
    public Map<String, Tensor> raw() {
      return Map.of("centres", featureMap);
    }

    @Override
    public Optional<Tensor> prototypes() {
      return Optional.empty();
    }

    @Override
    public Candidates decode(Tensor scoreThreshold) {
      Tensor rows = flattenCells().squeeze(0);
      return new Candidates(
          decodeBoxes(rows, rows.range(0).unsqueeze(1)), getClassLogits(rows).sigmoid(), null);
    }

    @Override
    public Map<String, Tensor> losses(Supervision targets, Options lossWeights) {
      Boxes targetBoxes = targets.boxes();
      Tensor cellIndices =
          targetBoxes
              .y()
              .over(stride)
              .floor()
              .times(featureMap.size(3))
              .plus(targetBoxes.x().over(stride).floor());
      Tensor targetCount = targets.present().total().atLeast(1);
      Tensor boxLoss =
          targets.boxLoss(
              decodeBoxes(flattenCells().gather(1, cellIndices), cellIndices), targetBoxes);
      Tensor logits = getClassLogits(flattenCells());
      Tensor oneHotClasses = targets.classes().matches(logits.range(2)).times(targets.present());

      Map<String, Tensor> lossComponents = new LinkedHashMap<>();
      lossComponents.put("box", boxLoss.times(targets.present()).total().over(targetCount));
      lossComponents.put(
          "class",
          logits
              .crossEntropy(logits.zeros().scatterMax(1, cellIndices, oneHotClasses))
              .total()
              .over(targetCount));
      return lossComponents;
    }

    /// Returns batch x cells x channels.
    private Tensor flattenCells() {
      return featureMap.permute(0, 2, 3, 1).flatten(1, 2);
    }

    private Tensor getClassLogits(Tensor rows) {
      return rows.slice(-1, 4, featureMap.channels());
    }

    private Boxes decodeBoxes(Tensor rows, Tensor cellIndices) {
      Tensor y = cellIndices.plus(0.5).over(featureMap.size(3)).floor();
      Tensor x = cellIndices.minus(y.times(featureMap.size(3)));
      Tensor size = rows.slice(-1, 2, 4).atMost(6).exp();
      return new Boxes(
              x.plus(rows.column(0).sigmoid()),
              y.plus(rows.column(1).sigmoid()),
              size.column(0),
              size.column(1))
          .map(coordinate -> coordinate.times(stride));
    }
  }
}
