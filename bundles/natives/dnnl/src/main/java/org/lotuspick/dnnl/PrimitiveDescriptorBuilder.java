package org.lotuspick.dnnl;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/// Creates the native oneDNN objects that describe a primitive, and frees them on close.
final class PrimitiveDescriptorBuilder implements AutoCloseable {
  private static final int FORWARD_INFERENCE = 0x60;
  private static final int CONVOLUTION = 1;
  private static final int DECONVOLUTION = 0xa;
  private static final int POOL_MAX = 0x1ff;
  private static final int POOL_MEAN = 0x2ff;
  private static final int REDUCE_MAX = 0x2fff2;
  private static final int REDUCE_MEAN = 0x2fff6;
  private static final int SOFTMAX = 0x30000;
  private static final int LOG_SOFTMAX = 0x30001;
  private static final int FORMAT_TAG_ANY = 1;
  private static final int SCRATCHPAD_MODE_USER = 1;

  private final DnnlLibrary library;
  private final Map<ArgumentKind, MemoryDescriptor> layouts;
  private final Arena arena = Arena.ofConfined();
  private final List<Runnable> cleanupActions = new ArrayList<>();

  PrimitiveDescriptorBuilder(DnnlLibrary library, Map<ArgumentKind, MemoryDescriptor> layouts) {
    this.library = library;
    this.layouts = layouts;
  }

  /// Returns the handle of a new primitive descriptor.
  long buildDescriptor(Operation operation, List<PostOp> postOps) {
    long engine = library.getEngineHandle();
    long source = createMemoryDescriptor(ArgumentKind.SOURCE);
    long destination = createMemoryDescriptor(ArgumentKind.DESTINATION);
    long weights = createMemoryDescriptor(ArgumentKind.WEIGHTS);
    long bias = createMemoryDescriptor(ArgumentKind.BIAS);
    long secondSource = createMemoryDescriptor(ArgumentKind.SECOND_SOURCE);
    long attributes = createAttributes(operation, postOps);
    long noDilation = allocatePair(0);
    return switch (operation) {
      case Operation.Reorder _ ->
          createDescriptor("reorder", source, engine, destination, engine, attributes);
      case Operation.Convolution(var strides, var padding, boolean transposed) ->
          createDescriptor(
              transposed ? "deconvolution_forward" : "convolution_forward",
              engine,
              FORWARD_INFERENCE,
              transposed ? DECONVOLUTION : CONVOLUTION,
              source,
              weights,
              bias,
              destination,
              allocateDims(strides),
              noDilation,
              allocateDims(padding),
              allocateDims(padding),
              attributes);
      case Operation.MatMul _ ->
          createDescriptor("matmul", engine, source, weights, bias, destination, attributes);
      case Operation.Binary(var fn) ->
          createDescriptor(
              "binary", engine, fn.code, source, secondSource, destination, attributes);
      case Operation.Pooling(boolean isMax, var kernelSize, int stride, int padding) ->
          createDescriptor(
              "pooling_forward",
              engine,
              FORWARD_INFERENCE,
              isMax ? POOL_MAX : POOL_MEAN,
              source,
              destination,
              allocatePair(stride),
              allocateDims(kernelSize),
              noDilation,
              allocatePair(padding),
              allocatePair(padding),
              attributes);
      case Operation.Reduction(boolean isMax) ->
          createDescriptor(
              "reduction",
              engine,
              isMax ? REDUCE_MAX : REDUCE_MEAN,
              source,
              destination,
              attributes);
      case Operation.Softmax(int axis, boolean isLog) ->
          createDescriptor(
              "softmax_forward",
              engine,
              FORWARD_INFERENCE,
              isLog ? LOG_SOFTMAX : SOFTMAX,
              source,
              destination,
              axis,
              attributes);
    };
  }

  /// The handle of an argument's memory descriptor, or 0 if there is no such argument.
  long createMemoryDescriptor(ArgumentKind argument) {
    return switch (layouts.get(argument)) {
      case null -> 0;
      case MemoryDescriptor.Strided(var type, var sizes, var strides) ->
          createLayout(
              "strides", sizes.size(), allocateDims(sizes), type.code, allocateDims(strides));
      case MemoryDescriptor.Any(var type, var sizes) ->
          createLayout("tag", sizes.size(), allocateDims(sizes), type.code, FORMAT_TAG_ANY);
      case MemoryDescriptor.Opaque opaque -> {
        MemorySegment blob = MemorySegment.ofBuffer(opaque.blob());
        yield createLayout("blob", arena.allocate(blob.byteSize(), 8).copyFrom(blob).address());
      }
    };
  }

  @Override
  public void close() {
    cleanupActions.forEach(Runnable::run);
    arena.close();
  }

  private long createAttributes(Operation operation, List<PostOp> postOps) {
    long attributes = createObject("primitive_attr");
    // A library-managed scratchpad would bind the primitive to the thread that created it.
    library.callAndCheckStatus(
        "dnnl_primitive_attr_set_scratchpad_mode", attributes, SCRATCHPAD_MODE_USER);
    if (layouts.containsKey(ArgumentKind.WEIGHT_SCALES)) {
      library.callAndCheckStatus(
          "dnnl_primitive_attr_set_scales_mask",
          attributes,
          ArgumentKind.WEIGHTS.code(),
          computeOutputChannelMask(operation));
    }
    if (layouts.containsKey(ArgumentKind.SOURCE_ZERO_POINT)) {
      library.callAndCheckStatus(
          "dnnl_primitive_attr_set_zero_points_mask", attributes, ArgumentKind.SOURCE.code(), 0);
    }
    long postOpsHandle = createObject("post_ops");
    for (int postOpIndex = 0; postOpIndex < postOps.size(); postOpIndex++) {
      switch (postOps.get(postOpIndex)) {
        case PostOp.Unary(var fn, float alpha, float beta) ->
            library.callCheckedWithFloats(
                "dnnl_post_ops_append_eltwise", alpha, beta, postOpsHandle, fn.code);
        case PostOp.Binary fn ->
            library.callAndCheckStatus(
                "dnnl_post_ops_append_binary",
                postOpsHandle,
                fn.code,
                createMemoryDescriptor(ArgumentKind.ofPostOp(postOpIndex)));
      }
    }
    library.callAndCheckStatus("dnnl_primitive_attr_set_post_ops", attributes, postOpsHandle);
    return attributes;
  }

  /// A bit mask of the weight axes that index output channels.
  private int computeOutputChannelMask(Operation operation) {
    boolean isGrouped =
        layouts.get(ArgumentKind.WEIGHTS) instanceof MemoryDescriptor.Any anyLayout
            && anyLayout.sizes().size() == 5;
    return operation instanceof Operation.MatMul ? 0b10 : isGrouped ? 0b11 : 0b1;
  }

  private long createDescriptor(String kind, long... arguments) {
    String functionName = "dnnl_" + kind + "_primitive_desc_create";
    return registerCleanup("primitive_desc", library.createObject(functionName, arguments));
  }

  private long createLayout(String variant, long... arguments) {
    String functionName = "dnnl_memory_desc_create_with_" + variant;
    return registerCleanup("memory_desc", library.createObject(functionName, arguments));
  }

  private long createObject(String kind) {
    return registerCleanup(kind, library.createObject("dnnl_" + kind + "_create"));
  }

  private long registerCleanup(String kind, long handle) {
    cleanupActions.add(() -> library.callAndCheckStatus("dnnl_" + kind + "_destroy", handle));
    return handle;
  }

  private long allocatePair(int value) {
    return allocateDims(List.of(value, value));
  }

  private long allocateDims(List<Integer> values) {
    long[] dims = values.stream().mapToLong(value -> value).toArray();
    return arena.allocateFrom(ValueLayout.JAVA_LONG, dims).address();
  }
}
