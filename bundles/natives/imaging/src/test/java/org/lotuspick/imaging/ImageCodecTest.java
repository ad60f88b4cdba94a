package org.lotuspick.imaging;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;
import static org.bytedeco.opencv.global.opencv_core.CV_16UC3;
import static org.bytedeco.opencv.global.opencv_core.CV_8UC1;
import static org.bytedeco.opencv.global.opencv_core.CV_8UC4;
import static org.bytedeco.opencv.global.opencv_imgcodecs.imwrite;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Scalar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;

class ImageCodecTest {
  @TempDir Path directory;

  /// A gray 64 x 32 image with a red top left quadrant.
  private static Image createMarkedImage() {
    Image image = Image.filled(64, 32, 40);
    for (int y = 0; y < 16; y++) {
      for (int x = 0; x < 32; x++) {
        image.rgb()[3 * (64 * y + x)] = (byte) 250;
      }
    }
    return image;
  }

  private static Mask findRedPixels(Image image) {
    return Mask.fromPredicate(
        0,
        0,
        image.width(),
        image.height(),
        (x, y) -> (image.rgb()[3 * (y * image.width() + x)] & 255) > 145);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jpg", "JPG", "png", "webp", "bmp", "tif"})
  void roundTripsImageWithSpecialCharactersInFileName(String extension) {
    Path file = directory.resolve("a b#%." + extension);
    ImageCodec.write(file, createMarkedImage());
    assertThat(ImageCodec.isImage(file)).isTrue();
    assertThat(ImageCodec.readSize(file)).isEqualTo(new ImageSize(64, 32));
    assertThat(findRedPixels(ImageCodec.read(file)).computeIou(findRedPixels(createMarkedImage())))
        .isGreaterThan(0.95);
  }

  @ParameterizedTest
  @CsvSource({
    "1,64,0,0",
    "2,64,1,0",
    "3,64,1,1",
    "4,64,0,1",
    "5,32,0,0",
    "6,32,1,0",
    "7,32,1,1",
    "8,32,0,1"
  })
  void appliesExifOrientation(int orientation, int width, int quadrantColumn, int quadrantRow)
      throws IOException {
    byte[] jpeg = ImageCodec.encode(createMarkedImage(), "jpg");
    byte[] exif =
        HexFormat.of()
            .parseHex(
                "ffe100224578696600004d4d002a0000000800010112000300000001000"
                    + orientation
                    + "000000000000");
    var bytes = ByteBuffer.allocate(jpeg.length + exif.length);
    bytes.put(jpeg, 0, 2).put(exif).put(jpeg, 2, jpeg.length - 2);
    Path file = Files.write(directory.resolve("rotated.jpg"), bytes.array());
    int height = 96 - width;
    assertThat(ImageCodec.readSize(file)).isEqualTo(new ImageSize(width, height));
    for (int reductionFactor : new int[] {1, 2, 4}) {
      Image image =
          ImageCodec.read(
              file, _ -> new ImageSize(width / reductionFactor, height / reductionFactor));
      Point markerCenter = findRedPixels(image).centroid();
      assertThat(markerCenter.x() * reductionFactor)
          .isCloseTo(width * (0.25 + quadrantColumn / 2.0), within(0.5));
      assertThat(markerCenter.y() * reductionFactor)
          .isCloseTo(height * (0.25 + quadrantRow / 2.0), within(0.5));
    }
  }

  @Test
  void readsGrayscaleAlphaAnd16BitAsRgb() {
    assertThat(roundTripFirstPixel(CV_8UC1, 90, 0, 0)).containsExactly(90, 90, 90);
    assertThat(roundTripFirstPixel(CV_8UC4, 10, 20, 30)).containsExactly(30, 20, 10);
    assertThat(roundTripFirstPixel(CV_16UC3, 2570, 5140, 7710)).containsExactly(30, 20, 10);
  }

  private byte[] roundTripFirstPixel(int type, int blue, int green, int red) {
    Path file = directory.resolve(type + ".png");
    MatConversions.callInPointerScope(
        () -> imwrite(file.toString(), new Mat(4, 4, type, new Scalar(blue, green, red, 255))));
    return Arrays.copyOf(ImageCodec.read(file).rgb(), 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jpg", "png", "webp", "bmp", "tif"})
  void rejectsTruncatedFileWithItsPath(String format) throws IOException {
    byte[] originalBytes = ImageCodec.encode(createMarkedImage(), format);
    Path file = directory.resolve("truncated." + format);
    for (int length = 0;
        length < originalBytes.length * 0.9;
        length += 1 + originalBytes.length / 40) {
      Files.write(file, Arrays.copyOf(originalBytes, length));
      assertThatThrownBy(() -> ImageCodec.read(file))
          .isInstanceOf(BadInputException.class)
          .hasMessageStartingWith(file + ": ");
      assertThatThrownBy(() -> ImageCodec.readSize(file)).isInstanceOf(BadInputException.class);
    }
  }

  @Test
  void ignoresDataAfterJpegEndMarker() throws IOException {
    byte[] jpeg = ImageCodec.encode(createMarkedImage(), "jpg");
    Path file =
        Files.write(directory.resolve("motion.jpg"), Arrays.copyOf(jpeg, jpeg.length + 500));
    assertThat(ImageCodec.readSize(file)).isEqualTo(new ImageSize(64, 32));
    assertThat(ImageCodec.read(file).width()).isEqualTo(64);
  }

  @Test
  void readsJpegWithoutEndMarkerAndReportsNotice() throws IOException {
    byte[] jpeg = ImageCodec.encode(createMarkedImage(), "jpg");
    Path file = Files.write(directory.resolve("a.jpg"), Arrays.copyOf(jpeg, jpeg.length - 2));
    List<DatasetIssue> notices = new ArrayList<>();
    assertThat(ImageCodec.readSize(file, notices::add)).isEqualTo(new ImageSize(64, 32));
    assertThat(notices)
        .extracting(DatasetIssue::severity)
        .containsExactly(DatasetIssue.Severity.NOTICE);
    assertThat(ImageCodec.read(file).rgb()).isEqualTo(ImageCodec.decode(jpeg).rgb());
    Files.write(file, Arrays.copyOf(jpeg, jpeg.length - 4));
    assertThatThrownBy(() -> ImageCodec.readSize(file)).hasMessageContaining("truncated");
  }

  /// libheif 1.19 wrote the files from an image of 150 x 101 pixels, gray with a red top left
  /// corner of 70 x 30. The tiled ones have 3 x 2 tiles of 64 pixels; all have a thumbnail.
  private Path copyHeic(String name) throws IOException {
    Path file = directory.resolve(name + ".HEIC");
    try (InputStream in = ImageCodecTest.class.getResourceAsStream("/heic/" + name + ".heic")) {
      return Files.write(file, requireNonNull(in).readAllBytes());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "single-1,150,0,0,70,30",
    "single-2,150,80,0,150,30",
    "single-5,101,0,0,30,70",
    "single-7,101,71,80,101,150",
    "single-8,101,0,80,30,150",
    "tiled-1,150,0,0,70,30",
    "tiled-3,150,80,71,150,101",
    "tiled-4,150,0,71,70,101",
    "tiled-6,101,71,0,101,70"
  })
  void stitchesCropsAndOrientsHeicImages(String name, int width, int x1, int y1, int x2, int y2)
      throws IOException {
    Path file = copyHeic(name);
    assertThat(ImageCodec.isImage(file)).isTrue();
    assertThat(ImageCodec.readSize(file)).isEqualTo(new ImageSize(width, 251 - width));
    Image image = ImageCodec.read(file);
    assertThat(findRedPixels(image).computeBounds()).isEqualTo(new Box(x1, y1, x2, y2));
    int centerOffset = 3 * (image.height() / 2 * width + width / 2);
    assertThat((int) image.rgb()[centerOffset]).isCloseTo(40, within(3));
    assertThat(ImageCodec.read(file, size -> size.scaleToFit(30, 30)).rgb()).hasSize(3 * 30 * 20);
  }

  @Test
  void rejectsTruncatedHeicAndHandlesCorruptHeic() throws IOException {
    Path file = copyHeic("tiled-6");
    byte[] originalBytes = Files.readAllBytes(file);
    Random random = new Random(1);
    for (int length = 1; length < originalBytes.length * 0.8; length += 37) {
      Files.write(file, Arrays.copyOf(originalBytes, length));
      assertThatThrownBy(() -> ImageCodec.readSize(file)).hasMessageStartingWith(file + ": ");
      byte[] corruptBytes = originalBytes.clone();
      corruptBytes[length] ^= (byte) (1 << random.nextInt(8));
      Files.write(file, corruptBytes);
      assertThat(Optional.ofNullable(catchThrowable(() -> ImageCodec.read(file))).stream())
          .allMatch(BadInputException.class::isInstance);
    }
  }

  @Test
  void freesAllNativeObjects() {
    Path file = directory.resolve("a.jpg");
    Runnable operation =
        () -> {
          ImageCodec.write(file, createMarkedImage());
          Image image = Letterbox.of(64, 32, 48, 48).apply(ImageCodec.read(file));
          Warps.warp(new Sample(image, List.of()), Affine.turn(0.3), 40, 40);
        };
    operation.run();
    long initialPointerCount = Pointer.totalCount();
    operation.run();
    assertThat(Pointer.totalCount()).isLessThanOrEqualTo(initialPointerCount);
  }

  @Test
  void rejectsOversizedImageFromHeader() throws IOException {
    ByteBuffer bmp =
        ByteBuffer.wrap(ImageCodec.encode(createMarkedImage(), "bmp"))
            .order(ByteOrder.LITTLE_ENDIAN);
    Path file =
        Files.write(directory.resolve("huge.bmp"), bmp.putInt(18, 30000).putInt(22, 30000).array());
    assertThatThrownBy(() -> ImageCodec.read(file))
        .hasMessageContaining("30000 x 30000 pixels exceed");
  }

  @Test
  void letterboxesImageAndMapsBoxesBack() {
    Image sourceImage = Image.filled(848, 480, 0);
    Warps.paste(Image.filled(200, 100, 255), sourceImage, 601, 333);
    Box box = new Box(601, 333, 801, 433);
    Letterbox letterbox = Letterbox.of(848, 480, 640, 640);
    Image canvas = letterbox.apply(sourceImage);
    assertThat(letterbox.getPaddingTop()).isEqualTo(139);
    assertThat(canvas.rgb()[3 * 640 * 139 - 1]).isEqualTo((byte) 114);
    assertThat(canvas.rgb()[3 * 640 * 139]).isZero();
    assertThat(findRedPixels(canvas).centroid().distanceTo(letterbox.toCanvas(box).centre()))
        .isLessThan(0.5);
    assertThat(letterbox.toSource(letterbox.toCanvas(box)).iou(box)).isCloseTo(1, within(1e-9));
  }
}
