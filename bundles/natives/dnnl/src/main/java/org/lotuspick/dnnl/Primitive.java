package org.lotuspick.dnnl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// A compiled kernel for one operation on tensors of fixed layouts. It is not thread-safe.
public final class Primitive implements AutoCloseable {
  private static final int QUERY_EXEC_ARG_MD = 0xff;
  private static final int QUERY_IMPL_INFO = 8;
  private static final int STREAM_IN_ORDER = 1;

  private final DnnlLibrary library;
  private final List<ArgumentKind> arguments;
  private final long handle;
  private final long descriptorHandle;
  private final long streamHandle;
  private final long[] memoryHandles;
  private final long[] addresses;

  /// Pairs of an argument's code and its memory handle.
  private final MemorySegment argumentTable;

  /// Compiles `operation`. Its arguments are the keys of `layouts`, and [ArgumentKind#SCRATCHPAD].
  public Primitive(
      DnnlLibrary library,
      Operation operation,
      Map<ArgumentKind, MemoryDescriptor> layouts,
      List<PostOp> postOps) {
    this.library = library;
    arguments =
        Stream.concat(layouts.keySet().stream(), Stream.of(ArgumentKind.SCRATCHPAD)).toList();
    memoryHandles = new long[arguments.size()];
    addresses = new long[arguments.size()];
    argumentTable = Arena.ofAuto().allocate(JAVA_LONG, 2L * arguments.size());
    long engine = library.getEngineHandle();
    try (var builder = new PrimitiveDescriptorBuilder(library, layouts)) {
      handle =
          library.createObject(
              "dnnl_primitive_create", builder.buildDescriptor(operation, postOps));
      descriptorHandle = library.queryHandle("dnnl_primitive_get_primitive_desc", handle);
      try {
        streamHandle = library.createObject("dnnl_stream_create", engine, STREAM_IN_ORDER);
        for (int i = 0; i < memoryHandles.length; i++) {
          ArgumentKind argument = arguments.get(i);
          long layoutHandle =
              layouts.get(argument) instanceof MemoryDescriptor.Strided
                  ? builder.createMemoryDescriptor(argument)
                  : queryLayoutHandle(argument);
          memoryHandles[i] = library.createObject("dnnl_memory_create", layoutHandle, engine, 0);
          argumentTable.setAtIndex(JAVA_LONG, 2L * i, argument.code());
          argumentTable.setAtIndex(JAVA_LONG, 2L * i + 1, memoryHandles[i]);
        }
      } catch (RuntimeException e) {
        close(); // oneDNN ignores the handles that are still 0.
        throw e;
      }
    }
  }

  /// The layout that the primitive selected for `argument`.
  public MemoryDescriptor.Opaque queryMemoryDescriptor(ArgumentKind argument) {
    long layoutHandle = queryLayoutHandle(argument);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment size = arena.allocate(JAVA_LONG);
      library.callAndCheckStatus("dnnl_memory_desc_get_blob", 0, size.address(), layoutHandle);
      MemorySegment blob = arena.allocate(size.get(JAVA_LONG, 0), 8);
      library.callAndCheckStatus(
          "dnnl_memory_desc_get_blob", blob.address(), size.address(), layoutHandle);
      return new MemoryDescriptor.Opaque(
          ByteBuffer.wrap(blob.toArray(ValueLayout.JAVA_BYTE)),
          library.callFunction("dnnl_memory_desc_get_size", layoutHandle));
    }
  }

  /// Whether it is oneDNN's reference implementation, the fallback where no optimized kernel
  /// exists, which is hundreds of times slower.
  public boolean isReference() {
    long name =
        library.queryHandle("dnnl_primitive_desc_query", descriptorHandle, QUERY_IMPL_INFO, 0);
    return MemorySegment.ofAddress(name)
        .reinterpret(Integer.MAX_VALUE)
        .getString(0)
        .startsWith("ref");
  }

  /// Sets the data address of `argument`. The caller keeps that memory alive.
  public void bindArgument(ArgumentKind argument, long address) {
    int argumentIndex = arguments.indexOf(argument);
    if (addresses[argumentIndex] != address) {
      library.callAndCheckStatus(
          "dnnl_memory_set_data_handle", memoryHandles[argumentIndex], address);
      addresses[argumentIndex] = address;
    }
  }

  /// Blocks until the destination is written.
  public void execute() {
    library.callAndCheckStatus(
        "dnnl_primitive_execute", handle, streamHandle, addresses.length, argumentTable.address());
  }

  @Override
  public void close() {
    library.callAndCheckStatus("dnnl_primitive_destroy", handle);
    library.callAndCheckStatus("dnnl_stream_destroy", streamHandle);
    for (long memoryHandle : memoryHandles) {
      library.callAndCheckStatus("dnnl_memory_destroy", memoryHandle);
    }
  }

  private long queryLayoutHandle(ArgumentKind argument) {
    return library.callFunction(
        "dnnl_primitive_desc_query_md", descriptorHandle, QUERY_EXEC_ARG_MD, argument.code());
  }
}
