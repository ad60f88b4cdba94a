package org.lotuspick.optimizers.internal;

import java.util.List;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Orthogonalizes each weight matrix's update, which equalizes its singular values (Jordan et al.,
/// 2024). Vectors, and matrices with a dimension below [#MIN_MATRIX_DIMENSION], use AdamW.
@Component
@Part(name = "muon", summary = "Orthogonalized momentum for matrices, AdamW for the rest")
public final class Muon implements Optimizer {
  private static final int MIN_MATRIX_DIMENSION = 8;

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(declareLearningRate(), AdamW.WEIGHT_DECAY, AdamW.BETA2);
  }

  @Override
  public double defaultRate() {
    return 0.004;
  }

  @Override
  public Tensor update(Step step, Options options) {
    List<Integer> shape = step.value().shape();
    int rowCount = shape.isEmpty() ? 1 : shape.getFirst();
    int columnCount = (int) (ShapeInference.countElements(shape) / rowCount);
    if (!step.decays() || Math.min(rowCount, columnCount) < MIN_MATRIX_DIMENSION) {
      return AdamW.applyUpdate(step, AdamW.computeDirection(step, options), options);
    }
    Tensor matrix = Sgd.applyNesterovMomentum(step, step.gradient()).flatten(1, -1);
    Tensor orthogonalUpdate =
        rowCount <= columnCount
            ? orthogonalizeMatrix(matrix)
            : orthogonalizeMatrix(matrix.transposed()).transposed();
    // The update's RMS is then about 0.2 times the learning rate, as with AdamW.
    return AdamW.applyUpdate(
        step,
        orthogonalUpdate
            .times(0.2 * Math.sqrt(Math.max(rowCount, columnCount)))
            .reshapeLike(step.value()),
        options);
  }

  /// Five Newton-Schulz steps bring the singular values of a wide matrix near 1.
  private static Tensor orthogonalizeMatrix(Tensor wideMatrix) {
    Tensor x = wideMatrix.over(wideMatrix.squared().total().sqrt().plus(1e-12));
    for (int i = 0; i < 5; i++) {
      Tensor gram = x.matMul(x.transposed());
      x = x.times(3.4445).plus(gram.times(-4.7750).plus(gram.matMul(gram).times(2.0315)).matMul(x));
    }
    return x;
  }
}
