package org.lotuspick.dnnl;

/// The element type of a tensor.
public enum DataType {
  BF16(2, 2),
  F32(3, 4),
  S32(4, 4),
  S8(5, 1),
  U8(6, 1);

  final int code;
  private final int byteSize;

  DataType(int code, int byteSize) {
    this.code = code;
    this.byteSize = byteSize;
  }

  public int getByteSize() {
    return byteSize;
  }
}
