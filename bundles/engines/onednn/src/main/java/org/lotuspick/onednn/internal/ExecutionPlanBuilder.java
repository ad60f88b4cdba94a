package org.lotuspick.onednn.internal;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.dnnl.ArgumentKind.DESTINATION;
import static org.lotuspick.dnnl.ArgumentKind.SCRATCHPAD;
import static org.lotuspick.dnnl.ArgumentKind.SECOND_SOURCE;
import static org.lotuspick.dnnl.ArgumentKind.SOURCE;
import static org.lotuspick.dnnl.ArgumentKind.WEIGHTS;
import static org.lotuspick.dnnl.ArgumentKind.ofPostOp;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.dnnl.ArgumentKind;
import org.lotuspick.dnnl.DataType;
import org.lotuspick.dnnl.DnnlLibrary;
import org.lotuspick.dnnl.MemoryDescriptor;
import org.lotuspick.dnnl.Operation;
import org.lotuspick.dnnl.PostOp;
import org.lotuspick.dnnl.Primitive;

/// Collects the steps of an execution plan, and allocates their buffers.
final class ExecutionPlanBuilder {
  private record ConversionKey(LoweredValue source, List<Integer> order, TensorEncoding encoding) {}

  /// With a right operand of zero, it only applies an epilogue.
  private static final Operation IDENTITY_OPERATION = new Operation.Binary(PostOp.Binary.SUBTRACT);

  private final DnnlLibrary library;
  private final Arena constantArena = Arena.ofShared();
  private final List<Runnable> steps = new ArrayList<>();
  private final List<Primitive> primitives = new ArrayList<>();
  private final List<ArenaBuffer> buffers = new ArrayList<>();
  private final Map<ConversionKey, StridedView> conversions = new HashMap<>();
  private MemorySegment boundArena = MemorySegment.NULL;

  ExecutionPlanBuilder(DnnlLibrary library) {
    this.library = library;
  }

  /// Allocates a dense tensor in the arena.
  StridedView allocateView(List<Integer> shape, List<Integer> order, TensorEncoding encoding) {
    ArenaBuffer buffer =
        createBuffer((long) StrideMath.countElements(shape) * encoding.type().getByteSize());
    return new StridedView(buffer, 0, shape, StrideMath.computeStrides(shape, order), encoding);
  }

  StridedView allocateView(List<Integer> shape, TensorEncoding encoding) {
    return allocateView(shape, StrideMath.createRowMajorOrder(shape.size()), encoding);
  }

  /// Returns a view of `value`. A deferred value is written to a new buffer now.
  StridedView materializeValue(LoweredValue value) {
    return switch (value) {
      case StridedView view -> view;
      case LoweredValue.ConstantValue(var array) -> addConstant(array);
      case DeferredPrimitive deferred -> {
        StridedView target = allocateView(deferred.shape(), deferred.order(), deferred.encoding());
        deferred.writeTo(target);
        yield target;
      }
    };
  }

  /// Returns a dense view of `value` with `order` and `encoding`. Conversions are cached.
  StridedView toDense(LoweredValue value, List<Integer> order, TensorEncoding encoding) {
    if (value instanceof StridedView view
        && view.isDense(order)
        && view.encoding().equals(encoding)) {
      return view.withDenseLayout(view.shape(), order);
    }
    ConversionKey key = new ConversionKey(value, order, encoding);
    StridedView target = conversions.get(key);
    if (target == null) {
      target = allocateView(value.shape(), order, encoding);
      writeValue(value, target);
      conversions.put(key, target);
    }
    return target;
  }

  /// Returns a dense view of `value` with the last axis innermost.
  StridedView toRowMajor(LoweredValue value, TensorEncoding encoding) {
    return toDense(value, StrideMath.createRowMajorOrder(value.shape().size()), encoding);
  }

  /// Writes `value` to a `target` of any strides and encoding.
  void writeValue(LoweredValue value, StridedView target) {
    if (value instanceof DeferredPrimitive deferred
        && (!deferred.encoding().isQuantized() || deferred.encoding().equals(target.encoding()))) {
      deferred.writeTo(target);
      return;
    }
    TensorEncoding sourceEncoding = value.encoding();
    if (sourceEncoding.equals(target.encoding())
        || !(sourceEncoding.hasScaleOrZeroPoint() || target.encoding().hasScaleOrZeroPoint())) {
      addReorder(materializeValue(value), target);
    } else {
      // A reorder with scales is ten times slower.
      new ElementwiseLowering(this, TensorEncoding.F32)
          .dequantizeValue(materializeValue(value), TensorEncoding.F32)
          .writeTo(target);
    }
  }

  /// Lets a primitive that writes a dense output of `encoding` write to any `target`, via a copy if
  /// needed.
  void writeViaDenseTarget(
      StridedView target,
      List<Integer> order,
      TensorEncoding encoding,
      Consumer<StridedView> writer) {
    if (target.isDense(order) && target.encoding().equals(encoding)) {
      writer.accept(target.withDenseLayout(target.shape(), order));
    } else {
      StridedView denseTarget = allocateView(target.shape(), order, encoding);
      writer.accept(denseTarget);
      writeValue(denseTarget, target);
    }
  }

  StridedView addConstant(HostTensor hostTensor) {
    MemorySegment memory = constantArena.allocateFrom(ValueLayout.JAVA_FLOAT, hostTensor.values());
    return createConstantView(memory, hostTensor.shape(), TensorEncoding.F32);
  }

  StridedView addInt32Constant(int value) {
    MemorySegment memory = constantArena.allocateFrom(ValueLayout.JAVA_INT, value);
    return createConstantView(memory, List.of(), new TensorEncoding(DataType.S32, 1, 0));
  }

  /// Adds a step that runs in Java and accesses `usedViews`.
  void addJavaStep(Runnable step, Collection<StridedView> usedViews) {
    usedViews.forEach(view -> view.buffer().recordUse(steps.size()));
    steps.add(step);
  }

  void addUnaryPrimitive(Operation operation, StridedView source, StridedView target) {
    addPrimitive(operation, Map.of(SOURCE, source, DESTINATION, target), Map.of(), Epilogue.EMPTY);
  }

  /// Adds a matmul or an element-wise binary primitive.
  void addBinaryPrimitive(
      Operation operation, StridedView a, StridedView b, StridedView target, Epilogue epilogue) {
    ArgumentKind right = operation instanceof Operation.MatMul ? WEIGHTS : SECOND_SOURCE;
    addPrimitive(operation, Map.of(SOURCE, a, right, b, DESTINATION, target), Map.of(), epilogue);
  }

  /// Adds a step that runs a primitive.
  ///
  /// @param externalLayouts the layouts of the arguments that the caller binds
  Primitive addPrimitive(
      Operation operation,
      Map<ArgumentKind, StridedView> arguments,
      Map<ArgumentKind, MemoryDescriptor> externalLayouts,
      Epilogue epilogue) {
    Map<ArgumentKind, StridedView> views = new HashMap<>(arguments);
    Iterator<StridedView> operands = epilogue.operands().iterator();
    for (int postOpIndex = 0; postOpIndex < epilogue.ops().size(); postOpIndex++) {
      if (epilogue.ops().get(postOpIndex) instanceof PostOp.Binary) {
        views.put(ofPostOp(postOpIndex), operands.next());
      }
    }
    Map<ArgumentKind, MemoryDescriptor> layouts = new HashMap<>(externalLayouts);
    views.forEach((argument, view) -> layouts.put(argument, view.toMemoryDescriptor()));
    Primitive primitive = new Primitive(library, operation, layouts, epilogue.ops());
    boolean canSplitEpilogue =
        epilogue.ops().size() > (operation.equals(IDENTITY_OPERATION) ? 1 : 0);
    if (canSplitEpilogue && primitive.isReference()) {
      primitive.close();
      return addSplitPrimitive(operation, arguments, externalLayouts, epilogue);
    }
    primitives.add(primitive);
    ArenaBuffer scratchpad = createBuffer(primitive.queryMemoryDescriptor(SCRATCHPAD).byteSize());
    views.put(SCRATCHPAD, new StridedView(scratchpad, 0, List.of(), List.of(), TensorEncoding.F32));
    addJavaStep(
        () -> {
          views.forEach((argument, view) -> primitive.bindArgument(argument, view.getAddress()));
          primitive.execute();
        },
        views.values());
    return primitive;
  }

  /// Keeps the buffer of `view` live beyond all steps that were added so far.
  void extendLifetime(StridedView view) {
    view.buffer().recordUse(steps.size());
  }

  /// Assigns each buffer, largest first, the lowest offset that is free during its lifetime.
  /// Returns the size of the arena in bytes.
  long assignOffsets() {
    buffers.sort(Comparator.comparingLong(ArenaBuffer::getByteSize).reversed());
    List<ArenaBuffer> buffersByOffset = new ArrayList<>();
    long arenaBytes = 0;
    for (ArenaBuffer buffer : buffers) {
      for (ArenaBuffer placedBuffer : buffersByOffset) {
        if (placedBuffer.overlapsLifetime(buffer)
            && buffer.offset + buffer.getByteSize() > placedBuffer.offset) {
          buffer.offset = Math.max(buffer.offset, placedBuffer.offset + placedBuffer.getByteSize());
        }
      }
      buffersByOffset.addFirst(buffer);
      buffersByOffset.sort(Comparator.comparingLong(placedBuffer -> placedBuffer.offset));
      arenaBytes = Math.max(arenaBytes, buffer.offset + buffer.getByteSize());
    }
    return arenaBytes;
  }

  /// Binds each buffer to its assigned offset in `arena`.
  void bindArena(MemorySegment arena) {
    if (!boundArena.equals(arena) || !boundArena.scope().equals(arena.scope())) {
      buffers.forEach(
          buffer -> buffer.setMemory(arena.asSlice(buffer.offset, buffer.getByteSize())));
      boundArena = arena;
    }
  }

  void run() {
    steps.forEach(Runnable::run);
  }

  void close() {
    primitives.forEach(Primitive::close);
    constantArena.close();
  }

  /// A reorder's cost is per element, so 8-bit and 16-bit types move as 32-bit words if possible.
  private void addReorder(StridedView source, StridedView target) {
    List<Integer> order = source.order();
    boolean copiesWords =
        source.encoding().equals(target.encoding())
            && source.isWordAligned(order)
            && target.isWordAligned(order);
    addUnaryPrimitive(
        new Operation.Reorder(),
        copiesWords ? source.asWords(order) : source,
        copiesWords ? target.asWords(order) : target);
  }

  /// Kernel support for an epilogue depends on the CPU and the data type. Without a kernel, the
  /// last post-op runs as a separate primitive.
  private Primitive addSplitPrimitive(
      Operation operation,
      Map<ArgumentKind, StridedView> arguments,
      Map<ArgumentKind, MemoryDescriptor> externalLayouts,
      Epilogue epilogue) {
    StridedView target = requireNonNull(arguments.get(DESTINATION));
    TensorEncoding sourceEncoding = requireNonNull(arguments.get(SOURCE)).encoding();
    boolean keepsBf16 =
        operation instanceof Operation.Binary && sourceEncoding.equals(TensorEncoding.BF16);
    StridedView intermediateView =
        allocateView(
            target.shape(), target.order(), keepsBf16 ? sourceEncoding : TensorEncoding.F32);
    Map<ArgumentKind, StridedView> firstPassArguments = new HashMap<>(arguments);
    firstPassArguments.put(DESTINATION, intermediateView);
    Primitive primitive =
        addPrimitive(operation, firstPassArguments, externalLayouts, epilogue.dropLastOp());

    StridedView zeroConstant =
        addConstant(HostTensor.createZeros(Collections.nCopies(target.shape().size(), 1)));
    writeViaDenseTarget(
        target,
        target.order(),
        target.encoding().isQuantized() ? target.encoding() : intermediateView.encoding(),
        denseView ->
            addBinaryPrimitive(
                IDENTITY_OPERATION,
                intermediateView,
                zeroConstant,
                denseView,
                epilogue.keepLastOp()));
    return primitive;
  }

  private ArenaBuffer createBuffer(long byteSize) {
    buffers.add(new ArenaBuffer(byteSize));
    return buffers.getLast();
  }

  private static StridedView createConstantView(
      MemorySegment memory, List<Integer> shape, TensorEncoding encoding) {
    ArenaBuffer buffer = new ArenaBuffer(memory.byteSize());
    buffer.setMemory(memory);
    return new StridedView(buffer, 0, shape, StrideMath.computeStrides(shape), encoding);
  }
}
