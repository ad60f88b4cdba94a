package org.lotuspick.imaging;

import com.drew.imaging.FileType;
import java.awt.Rectangle;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.lotuspick.api.FileFormatException;

/// Detects truncated or corrupt files before decoding: a decoder would fill the missing pixels with
/// gray, and print a warning to standard error without the file name.
final class ImageIntegrityChecker {
  private static final int START_OF_SCAN = 0xDA;
  private static final int END_OF_IMAGE = 0xD9;
  private static final int PNG_END = 0x49454E44;

  private ImageIntegrityChecker() {}

  static IOException createCorruptImageException() {
    return new FileFormatException("the image is truncated or corrupt");
  }

  /// Whether a file's last two bytes are a JPEG's end marker.
  static boolean hasJpegEndMarker(FileChannel file) throws IOException {
    ByteBuffer lastBytes = ByteBuffer.allocate(2);
    return file.read(lastBytes, file.size() - 2) == 2
        && lastBytes.getChar(0) == (0xFF00 | END_OF_IMAGE);
  }

  /// Returns the bytes to decode: `bytes`, plus an end marker for a JPEG that lacks only that
  /// marker. Some cameras omit it.
  static byte[] validateAndRepair(ImageHeader header, byte[] bytes) throws IOException {
    ByteBuffer file = ByteBuffer.wrap(bytes);
    boolean isComplete =
        switch (header.type()) {
          case Jpeg -> isCompleteJpeg(file);
          case Png -> isCompletePng(file);
          case Bmp -> file.order(ByteOrder.LITTLE_ENDIAN).getInt(2) <= bytes.length;
          case WebP -> file.order(ByteOrder.LITTLE_ENDIAN).getInt(4) <= bytes.length - 8;
          default -> true;
        };
    if (isComplete) {
      return bytes;
    }
    if (header.type() == FileType.Jpeg) {
      ByteBuffer repairedBytes =
          ByteBuffer.allocate(bytes.length + 2).put(bytes).putChar((char) (0xFF00 | END_OF_IMAGE));
      if (isCompleteJpeg(repairedBytes) && decodesWithoutWarning(repairedBytes.array())) {
        return repairedBytes.array();
      }
    }
    throw createCorruptImageException();
  }

  /// Only a decoder can verify that a scan has all its blocks. The JDK's reports warnings to a
  /// listener, whereas OpenCV's prints them.
  private static boolean decodesWithoutWarning(byte[] jpeg) {
    ImageReader reader = ImageIO.getImageReadersByFormatName("jpeg").next();
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((_, warning) -> warnings.add(warning));
    try (var in = new MemoryCacheImageInputStream(new ByteArrayInputStream(jpeg))) {
      reader.setInput(in, true, true);
      ImageReadParam lastRow = reader.getDefaultReadParam();
      lastRow.setSourceRegion(new Rectangle(0, reader.getHeight(0) - 1, 1, 1));
      reader.readRaster(0, lastRow);
      return warnings.isEmpty();
    } catch (IOException | IllegalArgumentException _) {
      return false;
    } finally {
      reader.dispose();
    }
  }

  /// Scans the markers up to the end-of-image marker. Phones append videos and depth maps after it.
  private static boolean isCompleteJpeg(ByteBuffer file) {
    boolean hasScan = false;
    for (int offset = 2; offset + 1 < file.limit(); offset++) {
      if (file.get(offset) != (byte) 0xFF) {
        continue;
      }
      int marker = file.get(offset + 1) & 0xFF;
      if (marker == END_OF_IMAGE) {
        return hasScan;
      }
      boolean isStandaloneMarker =
          marker == 0 || marker == 0xFF || (marker >= 0xD0 && marker <= 0xD7);
      if (!isStandaloneMarker) {
        if (marker < 0xC0 || offset + 3 >= file.limit()) {
          return false;
        }
        hasScan |= marker == START_OF_SCAN;
        offset += 1 + file.getChar(offset + 2);
      }
    }
    return false;
  }

  /// Scans the chunks (length, type, data, checksum) up to `IEND`.
  private static boolean isCompletePng(ByteBuffer file) {
    for (int offset = 8; offset + 12 <= file.limit(); ) {
      int chunkLength = file.getInt(offset);
      if (chunkLength < 0 || chunkLength > file.limit() - offset - 12) {
        return false;
      }
      CRC32 checksum = new CRC32();
      checksum.update(file.slice(offset + 4, 4 + chunkLength));
      boolean isCriticalChunk = Character.isUpperCase(file.get(offset + 4));
      if (isCriticalChunk && (int) checksum.getValue() != file.getInt(offset + 8 + chunkLength)) {
        return false;
      }
      if (file.getInt(offset + 4) == PNG_END) {
        return true;
      }
      offset += 12 + chunkLength;
    }
    return false;
  }
}
