package org.lotuspick.filesources.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.imaging.ImageSize;

/// A single-channel NumPy `.npy` array.
///
/// @param values in row-major order
record NpyArray(ImageSize size, boolean isFloat, double[] values) {
  private static final String MAGIC = "\u0093NUMPY";
  private static final Pattern DTYPE_PATTERN =
      Pattern.compile("'descr': *'([<>])([ui][248]|f[248])'");
  private static final Pattern SHAPE_PATTERN =
      Pattern.compile("'shape': *\\(([1-9]\\d{0,3}), *([1-9]\\d{0,3})(?:, *1)?,? *\\)");
  private static final Pattern COLUMN_MAJOR_PATTERN = Pattern.compile("'fortran_order': *True");

  static NpyArray parse(byte[] bytes) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.length < 12
        || !new String(bytes, 0, MAGIC.length(), StandardCharsets.ISO_8859_1).equals(MAGIC)) {
      throw new FileFormatException("not a NumPy array");
    }
    boolean isVersion1 = buffer.get(6) == 1;
    buffer.position(8);
    int headerLength = isVersion1 ? Short.toUnsignedInt(buffer.getShort()) : buffer.getInt();
    byte[] headerBytes = new byte[Math.clamp(headerLength, 0, buffer.remaining())];
    buffer.get(headerBytes);
    String header = new String(headerBytes, StandardCharsets.ISO_8859_1);
    Matcher dtypeMatcher = DTYPE_PATTERN.matcher(header);
    Matcher shapeMatcher = SHAPE_PATTERN.matcher(header);
    if (!dtypeMatcher.find() || !shapeMatcher.find()) {
      throw new FileFormatException(
          "depth must be an array of height x width numbers of 16 bits or more, not "
              + header.strip());
    }
    int height = Integer.parseInt(shapeMatcher.group(1));
    int width = Integer.parseInt(shapeMatcher.group(2));
    if (buffer.remaining() < (long) height * width * (dtypeMatcher.group(2).charAt(1) - '0')) {
      throw new FileFormatException("the file is truncated");
    }
    ByteOrder order =
        dtypeMatcher.group(1).equals("<") ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    IntToDoubleFunction elementAccessor =
        createAccessor(buffer.slice().order(order), dtypeMatcher.group(2));
    boolean isColumnMajor = COLUMN_MAJOR_PATTERN.matcher(header).find();
    return new NpyArray(
        new ImageSize(width, height),
        dtypeMatcher.group(2).startsWith("f"),
        IntStream.range(0, height * width)
            .map(i -> isColumnMajor ? i % width * height + i / width : i)
            .mapToDouble(elementAccessor)
            .toArray());
  }

  private static IntToDoubleFunction createAccessor(ByteBuffer buffer, String dtype) {
    return switch (dtype) {
      case "u2" -> i -> buffer.getChar(2 * i);
      case "i2" -> i -> buffer.getShort(2 * i);
      case "f2" -> i -> Float.float16ToFloat(buffer.getShort(2 * i));
      case "u4", "i4" -> i -> buffer.getInt(4 * i);
      case "f4" -> i -> buffer.getFloat(4 * i);
      case "f8" -> i -> buffer.getDouble(8 * i);
      default -> i -> (double) buffer.getLong(8 * i);
    };
  }
}
