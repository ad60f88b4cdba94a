package org.lotuspick.onednn.internal;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;

/// The properties of an input that an execution plan depends on.
record InputSignature(
    InputKind kind, List<Integer> shape, List<Integer> strides, TensorEncoding encoding) {
  enum InputKind {
    HOST_TENSOR,
    IMAGE_BATCH,
    /// An output of another compiled graph, which is read without a copy.
    DEVICE_TENSOR
  }

  static InputSignature of(InputValue input) {
    return switch (input) {
      case HostTensor(var shape, var _) ->
          new InputSignature(
              InputKind.HOST_TENSOR, shape, StrideMath.computeStrides(shape), TensorEncoding.F32);
      case InputValue.ImageBatch(var images) -> {
        List<Integer> shape =
            List.of(images.size(), 3, images.getFirst().height(), images.getFirst().width());
        yield new InputSignature(
            InputKind.IMAGE_BATCH,
            shape,
            StrideMath.computeStrides(shape, StrideMath.CHANNELS_LAST),
            TensorEncoding.PIXELS);
      }
      case LoweredValue.ConstantValue(var array) -> of(array);
      case StridedView view ->
          new InputSignature(
              InputKind.DEVICE_TENSOR, view.shape(), view.strides(), view.encoding());
      case InputValue.DeviceTensor _ ->
          throw new IllegalArgumentException("the input tensor belongs to another engine");
    };
  }

  /// Copies or binds `input` to the `view` that a plan reads it from.
  static void bindInput(InputValue input, StridedView view) {
    switch (input) {
      case HostTensor hostTensor -> view.write(hostTensor);
      case InputValue.ImageBatch(var images) -> {
        for (int i = 0; i < images.size(); i++) {
          view.slice(0, i, i + 1).getMemory().copyFrom(MemorySegment.ofArray(images.get(i).rgb()));
        }
      }
      case LoweredValue.ConstantValue(var array) -> view.write(array);
      case InputValue.DeviceTensor deviceTensor ->
          view.buffer().setMemory(((StridedView) deviceTensor).getMemory());
    }
  }
}
