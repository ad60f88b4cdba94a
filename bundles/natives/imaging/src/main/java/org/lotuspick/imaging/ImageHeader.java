package org.lotuspick.imaging;

import com.drew.imaging.FileType;
import com.drew.imaging.FileTypeDetector;
import com.drew.imaging.ImageMetadataReader;
import com.drew.imaging.ImageProcessingException;
import com.drew.imaging.jpeg.JpegMetadataReader;
import com.drew.metadata.Directory;
import com.drew.metadata.Metadata;
import com.drew.metadata.bmp.BmpHeaderDirectory;
import com.drew.metadata.exif.ExifDirectoryBase;
import com.drew.metadata.exif.ExifIFD0Directory;
import com.drew.metadata.exif.ExifReader;
import com.drew.metadata.jpeg.JpegDirectory;
import com.drew.metadata.jpeg.JpegReader;
import com.drew.metadata.png.PngDirectory;
import com.drew.metadata.webp.WebpDirectory;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.data.Affine;

/// The metadata of an image file, which is read without decoding pixels.
record ImageHeader(FileType type, ImageSize size, int orientation) {
  /// EXIF orientations from this value on swap width and height.
  static final int FIRST_TRANSPOSED_ORIENTATION = 5;

  /// The header of an image that is stored with this width and height.
  static ImageHeader of(FileType type, int width, int height, int orientation) throws IOException {
    if (width <= 0 || height <= 0) {
      throw ImageIntegrityChecker.createCorruptImageException();
    }
    if ((long) width * height > ImageCodec.MAX_PIXELS
        || Math.max(width, height) > Character.MAX_VALUE) {
      throw new FileFormatException(
          "%d x %d pixels exceed the limit of %d million, or of 65535 per dimension"
              .formatted(width, height, ImageCodec.MAX_PIXELS / 1_000_000));
    }
    boolean isTransposed = orientation >= FIRST_TRANSPOSED_ORIENTATION && orientation <= 8;
    ImageSize size = new ImageSize(width, height);
    return new ImageHeader(type, isTransposed ? size.transpose() : size, orientation);
  }

  /// @throws IOException with a message for the user
  static ImageHeader read(Path file) throws IOException {
    ImageCodec.checkFileLength(Files.size(file));
    try (var in = new BufferedInputStream(Files.newInputStream(file))) {
      FileType type = FileTypeDetector.detectFileType(in);
      return type == FileType.Heif ? HeicFile.readHeader(file) : read(in, type);
    }
  }

  /// The same for the bytes of any format but HEIC, which FFmpeg reads from a file.
  static ImageHeader read(byte[] bytes) throws IOException {
    ImageCodec.checkFileLength(bytes.length);
    var in = new ByteArrayInputStream(bytes);
    return read(in, FileTypeDetector.detectFileType(in));
  }

  private static ImageHeader read(InputStream in, FileType type) throws IOException {
    SizeTags tags =
        switch (type) {
          case Jpeg ->
              new SizeTags(
                  JpegDirectory.class,
                  JpegDirectory.TAG_IMAGE_WIDTH,
                  JpegDirectory.TAG_IMAGE_HEIGHT);
          case Png ->
              new SizeTags(
                  PngDirectory.class, PngDirectory.TAG_IMAGE_WIDTH, PngDirectory.TAG_IMAGE_HEIGHT);
          case WebP ->
              new SizeTags(
                  WebpDirectory.class,
                  WebpDirectory.TAG_IMAGE_WIDTH,
                  WebpDirectory.TAG_IMAGE_HEIGHT);
          case Bmp ->
              new SizeTags(
                  BmpHeaderDirectory.class,
                  BmpHeaderDirectory.TAG_IMAGE_WIDTH,
                  BmpHeaderDirectory.TAG_IMAGE_HEIGHT);
          case Tiff ->
              new SizeTags(
                  ExifIFD0Directory.class,
                  ExifDirectoryBase.TAG_IMAGE_WIDTH,
                  ExifDirectoryBase.TAG_IMAGE_HEIGHT);
          case Heif ->
              throw new FileFormatException("a HEIC image can only be read from a standalone file");
          default ->
              throw new FileFormatException("not a JPEG, PNG, WebP, BMP, TIFF or HEIC image");
        };
    Metadata metadata = readMetadata(in, type);
    int width = getIntegerTag(metadata, tags.directory(), tags.width());
    // A top-down BMP has a negative height.
    int height = Math.abs(getIntegerTag(metadata, tags.directory(), tags.height()));
    int orientation =
        getIntegerTag(metadata, ExifIFD0Directory.class, ExifDirectoryBase.TAG_ORIENTATION);
    return of(type, width, height, orientation);
  }

  Optional<Affine> findTransposingTransform() {
    return switch (orientation) {
      case 5 -> Optional.of(new Affine(0, 1, 0, 1, 0, 0));
      case 6 -> Optional.of(new Affine(0, -1, size.width(), 1, 0, 0));
      case 7 -> Optional.of(new Affine(0, -1, size.width(), -1, 0, size.height()));
      case 8 -> Optional.of(new Affine(0, 1, 0, -1, 0, size.height()));
      default -> Optional.empty();
    };
  }

  private record SizeTags(Class<? extends Directory> directory, int width, int height) {}

  private static Metadata readMetadata(InputStream in, FileType type) throws IOException {
    try {
      return type == FileType.Jpeg
          ? JpegMetadataReader.readMetadata(in, List.of(new JpegReader(), new ExifReader()))
          : ImageMetadataReader.readMetadata(in, -1, type);
    } catch (ImageProcessingException | IOException | RuntimeException e) {
      throw new FileFormatException(
          String.valueOf(ImageIntegrityChecker.createCorruptImageException().getMessage()), e);
    }
  }

  /// The value of `tag`, or 0 if it is absent.
  private static int getIntegerTag(
      Metadata metadata, Class<? extends Directory> directoryType, int tag) {
    return metadata.getDirectoriesOfType(directoryType).stream()
        .map(directory -> directory.getInteger(tag))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(0);
  }
}
