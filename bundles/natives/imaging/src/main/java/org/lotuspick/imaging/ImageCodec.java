package org.lotuspick.imaging;

import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_COLOR_RGB;
import static org.bytedeco.opencv.global.opencv_imgcodecs.IMREAD_REDUCED_GRAYSCALE_2;
import static org.bytedeco.opencv.global.opencv_imgcodecs.imdecode;
import static org.bytedeco.opencv.global.opencv_imgcodecs.imencode;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_RGB2BGR;
import static org.bytedeco.opencv.global.opencv_imgproc.cvtColor;

import com.drew.imaging.FileType;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.vision.Image;

/// Reads and writes images. Any file (grayscale, alpha, 16-bit, EXIF orientation) is read as
/// oriented 8-bit RGB. OpenCV receives bytes and never a path, so any path works on any system.
public final class ImageCodec {
  /// The maximum pixel count of an image: above the 200 million of the largest phone cameras.
  public static final long MAX_PIXELS = 250_000_000;

  /// The maximum file size that is read.
  public static final long MAX_BYTES = 1L << 30;

  private static final Set<String> WRITABLE_EXTENSIONS =
      Set.of("jpg", "jpeg", "jfif", "png", "webp", "bmp", "tif", "tiff");

  /// HEIC, and alternative extensions of JPEG.
  private static final Set<String> READ_ONLY_EXTENSIONS =
      Set.of("heic", "heif", "hif", "jpe", "mpo");

  private static final Set<String> UNSUPPORTED_EXTENSIONS =
      Set.of(
          "avif", "gif", "jxl", "jp2", "j2k", "pbm", "pgm", "ppm", "pnm", "pfm", "exr", "hdr",
          "tga", "psd", "dng", "raw", "cr2", "cr3", "nef", "arw", "raf", "orf", "rw2", "pef");

  private ImageCodec() {}

  /// Whether `file` has an image extension. False for hidden files, such as macOS's `._` files.
  public static boolean isImage(Path file) {
    return isImageName(getFileName(file));
  }

  /// The same for a name that need not be valid on this system.
  public static boolean isImageName(String name) {
    String extension = getVisibleExtension(name);
    return WRITABLE_EXTENSIONS.contains(extension) || READ_ONLY_EXTENSIONS.contains(extension);
  }

  /// Whether `file` has the extension of an unsupported image format, such as AVIF or a camera's
  /// raw format. A command that lists a directory must report such files.
  public static boolean isUnsupportedImage(Path file) {
    return UNSUPPORTED_EXTENSIONS.contains(getVisibleExtension(getFileName(file)));
  }

  /// The transform from stored to oriented pixels, if the EXIF orientation swaps width and height.
  public static Optional<Affine> findTransposingTransform(Path file) {
    try {
      return ImageHeader.read(file).findTransposingTransform();
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// A file's name without its extension.
  public static String getFileStem(Path file) {
    String name = getFileName(file);
    return name.contains(".") ? name.substring(0, name.lastIndexOf('.')) : name;
  }

  /// Reads the oriented size without decoding. It also rejects a truncated file.
  public static ImageSize readSize(Path file) {
    return readSize(file, _ -> {});
  }

  /// The same, and reports a defect that leaves the pixels intact as a notice.
  public static ImageSize readSize(Path file, Consumer<DatasetIssue> noticeConsumer) {
    try (FileChannel channel = FileChannel.open(file)) {
      ImageHeader header = ImageHeader.read(file);
      boolean isVerified =
          header.type() == FileType.Heif
              || (header.type() == FileType.Jpeg
                  && ImageIntegrityChecker.hasJpegEndMarker(channel));
      if (!isVerified
          && ImageIntegrityChecker.validateAndRepair(header, Files.readAllBytes(file)).length
              > channel.size()) {
        String message = "the JPEG has no end marker; all its pixels are present and are read";
        noticeConsumer.accept(
            new DatasetIssue(
                Severity.NOTICE, "JPEG files without an end marker", file, 0, message));
      }
      return header.size();
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// Adds `image` to each of `splits`, with the labels for its upright size, or reports it as
  /// unreadable.
  public static void addToDataset(
      DatasetBuilder builder,
      Collection<String> splits,
      Path image,
      Function<ImageSize, List<DatasetBuilder.Entry>> labelReader) {
    try {
      ImageSize size = readSize(image, builder::report);
      List<DatasetBuilder.Entry> entries = labelReader.apply(size);
      splits.forEach(split -> builder.add(split, image, size.width(), size.height(), entries));
    } catch (BadInputException e) {
      builder.report(DatasetIssue.of(Severity.ERROR, "unreadable images", image, e));
    }
  }

  public static Image read(Path file) {
    return read(file, UnaryOperator.identity());
  }

  /// Reads an image at the size that `sizeSelector` returns for its original size. A large JPEG is
  /// then decoded only at the resolution that this size needs.
  public static Image read(Path file, UnaryOperator<ImageSize> sizeSelector) {
    try {
      ImageHeader header = ImageHeader.read(file);
      ImageSize size = sizeSelector.apply(header.size());
      return header.type() == FileType.Heif
          ? Warps.resize(HeicFile.decode(file), size.width(), size.height())
          : read(Files.readAllBytes(file), header, size);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// Decodes an image from the bytes of its file.
  public static Image decode(byte[] bytes) {
    try {
      ImageHeader header = ImageHeader.read(bytes);
      return read(bytes, header, header.size());
    } catch (IOException e) {
      throw new BadInputException(String.valueOf(e.getMessage()), e);
    }
  }

  private static Image read(byte[] bytes, ImageHeader header, ImageSize size) throws IOException {
    byte[] validatedBytes = ImageIntegrityChecker.validateAndRepair(header, bytes);
    return MatConversions.callInPointerScope(() -> decode(validatedBytes, header, size))
        .orElseThrow(ImageIntegrityChecker::createCorruptImageException);
  }

  /// Writes `image` in the format that the extension of `file` names.
  public static void write(Path file, Image image) {
    byte[] bytes = encode(image, getExtension(getFileName(file)));
    AtomicFile.write(file, out -> out.write(bytes));
  }

  /// Encodes `image` as the bytes of a file.
  ///
  /// @param format an extension without its dot, such as `jpg` or `png`
  public static byte[] encode(Image image, String format) {
    if (!WRITABLE_EXTENSIONS.contains(format)) {
      throw BadInputException.unknown("image format", format, WRITABLE_EXTENSIONS);
    }
    return MatConversions.callInPointerScope(() -> {
      Mat pixels = MatConversions.toMat(image);
      cvtColor(pixels, pixels, COLOR_RGB2BGR);
      BytePointer encodedBuffer = new BytePointer();
      if (!imencode(format.equals("jfif") ? ".jpg" : "." + format, pixels, encodedBuffer)) {
        throw new BadInputException(
            "%s cannot encode %d x %d pixels".formatted(format, image.width(), image.height()));
      }
      return encodedBuffer.getStringBytes();
    });
  }

  private static Optional<Image> decode(byte[] bytes, ImageHeader header, ImageSize targetSize) {
    ImageSize size = header.size();
    int reductionFactor =
        header.type() == FileType.Jpeg ? computeReductionFactor(size, targetSize) : 1;
    // The flags for 1/2, 1/4 and 1/8 are consecutive bits, and none of them selects grayscale.
    int flags = IMREAD_COLOR_RGB | (reductionFactor / 2 * IMREAD_REDUCED_GRAYSCALE_2);
    Mat pixels = imdecode(new Mat(bytes, false), flags);
    return pixels.cols() * reductionFactor == size.width()
            && pixels.rows() * reductionFactor == size.height()
        ? Optional.of(
            MatConversions.toImage(Warps.resize(pixels, targetSize.width(), targetSize.height())))
        : Optional.empty();
  }

  /// The JPEG decoder's downscale factor. A partial last block would shift the labels.
  private static int computeReductionFactor(ImageSize size, ImageSize targetSize) {
    int maxFactor =
        Math.min(size.width() / targetSize.width(), size.height() / targetSize.height());
    return Math.min(
        Integer.highestOneBit(Math.clamp(maxFactor, 1, 8)),
        Integer.lowestOneBit(size.width() | size.height()));
  }

  static void checkFileLength(long length) throws IOException {
    if (length == 0 || length > MAX_BYTES) {
      throw new FileFormatException(
          length == 0 ? "the file is empty" : "the image file exceeds the limit of 1 GiB");
    }
  }

  /// In lower case; empty for a hidden file.
  private static String getVisibleExtension(String name) {
    return name.startsWith(".") ? "" : getExtension(name);
  }

  private static String getFileName(Path file) {
    return String.valueOf(file.getFileName());
  }

  private static String getExtension(String name) {
    int dotIndex = name.lastIndexOf('.');
    return dotIndex < 0 ? "" : name.substring(dotIndex + 1).toLowerCase(Locale.ROOT);
  }
}
