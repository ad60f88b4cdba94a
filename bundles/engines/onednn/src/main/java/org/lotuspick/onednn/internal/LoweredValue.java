package org.lotuspick.onednn.internal;

import java.util.List;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;

/// The result of lowering a graph node.
sealed interface LoweredValue permits LoweredValue.MaterializedValue, DeferredPrimitive {
  List<Integer> shape();

  TensorEncoding encoding();

  /// The axes in memory order, outermost first.
  List<Integer> order();

  /// A value whose elements can be read after the plan has run.
  sealed interface MaterializedValue extends LoweredValue, InputValue.DeviceTensor
      permits ConstantValue, StridedView {
    /// Returns a copy of the elements.
    HostTensor read();
  }

  /// A constant tensor on the Java heap.
  record ConstantValue(HostTensor hostTensor) implements MaterializedValue {
    static ConstantValue ofScalar(double value) {
      return new ConstantValue(HostTensor.ofScalar(value));
    }

    @Override
    public List<Integer> shape() {
      return hostTensor.shape();
    }

    @Override
    public TensorEncoding encoding() {
      return TensorEncoding.F32;
    }

    @Override
    public List<Integer> order() {
      return StrideMath.createRowMajorOrder(shape().size());
    }

    @Override
    public HostTensor read() {
      return new HostTensor(shape(), hostTensor.values().clone());
    }
  }
}
