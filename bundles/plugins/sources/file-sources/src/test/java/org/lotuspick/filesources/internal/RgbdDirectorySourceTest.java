package org.lotuspick.filesources.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameRecorder;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.support.io.Output;
import org.lotuspick.testkit.TestParts;

class RgbdDirectorySourceTest {
  private static final Intrinsics INTRINSICS =
      new Intrinsics(
          32,
          24,
          40,
          41,
          15.5,
          11.5,
          new Distortion(
              Distortion.DistortionModel.INVERSE_BROWN_CONRADY, List.of(0.1, 0.0, 0.0, 0.0, 0.0)));

  private final FrameSource rgbdSource = new RgbdDirectorySource(TestParts.fromClassPath());
  private final FrameSource imageSource = new ImageFileSource(TestParts.fromClassPath());

  @TempDir Path directory;

  @Test
  void roundTripsAllFrameFields() throws InterruptedException {
    Mask podMask = Mask.fromPredicate(8, 2, 20, 9, (x, y) -> x != 12 || y != 5);
    Mask splitStalkMask = Mask.fromPredicate(13, 6, 15, 24, (_, y) -> y < 12 || y > 16);
    GroundTruth groundTruth =
        new GroundTruth(
            List.of("pod", "stalk: \"long\""),
            List.of(
                createInstance("stalk: \"long\"", splitStalkMask), createInstance("pod", podMask)),
            List.of(
                new GroundTruth.FruitStalkIndexPair(
                    1, 0, List.of(new Vector3(0, 0.01, 0.6), new Vector3(0, 0.1, 0.61)))),
            List.of(
                createInstance("leaf-stalk", Mask.fromPredicate(1, 1, 3, 20, (_, y) -> y != 9))));
    Random random = new Random(1);
    byte[] rgb = new byte[32 * 24 * 3];
    random.nextBytes(rgb);
    short[] depthValues = new short[16 * 12];
    IntStream.range(0, depthValues.length).forEach(i -> depthValues[i] = (short) random.nextInt());
    Pose depthToColor =
        new Pose(new Vector3(0.015, 0, 0), Rotation.fromAxisAngle(new Vector3(0, 1, 0), 0.01));
    DepthImage depthImage =
        new DepthImage(new Intrinsics(16, 12, 15, 15, 8, 6), depthToColor, 0.001, depthValues);
    Frame frame =
        new Frame(
            "a",
            new Image(32, 24, rgb),
            INTRINSICS,
            depthImage,
            Instant.ofEpochSecond(1_800_000_000, 123_456_789),
            new Pose(new Vector3(1, 2, 3), Rotation.IDENTITY),
            groundTruth);
    recordFrame(directory, frame);

    Frame actualFrame = readSingleFrame(directory);
    assertThat(actualFrame.colour().rgb()).isEqualTo(rgb);
    assertThat(actualFrame.camera()).isEqualTo(INTRINSICS);
    assertThat(actualFrame.depth().values()).isEqualTo(depthValues);
    assertThat(actualFrame.depth().intrinsics()).isEqualTo(depthImage.intrinsics());
    assertThat(
            actualFrame
                .depth()
                .depthToColor()
                .apply(new Vector3(1, 1, 1))
                .distanceTo(depthToColor.apply(new Vector3(1, 1, 1))))
        .isLessThan(1e-12);
    assertThat(actualFrame.time()).isEqualTo(frame.time());
    assertThat(actualFrame.armPose()).isEqualTo(frame.armPose());
    assertThat(actualFrame.truth().classes()).isEqualTo(groundTruth.classes());
    assertThat(actualFrame.truth().instances())
        .extracting(Instance::mask)
        .containsExactly(splitStalkMask, podMask);
    assertThat(actualFrame.truth().pairs()).isEqualTo(groundTruth.pairs());
    assertThat(actualFrame.truth().distractors()).isEqualTo(groundTruth.distractors());
    assertThatThrownBy(() -> recordFrame(directory, frame)).hasMessageContaining("not empty");
  }

  @Test
  void readsEqualDepthForDifferentDepthUnits() throws InterruptedException {
    recordFrame(directory.resolve("coarse"), createConstantDepthFrame(0.001, 4200));
    recordFrame(directory.resolve("fine"), createConstantDepthFrame(0.0001, 42_000));
    assertThat(readSingleFrame(directory.resolve("coarse")).depth().metres(3, 3))
        .isCloseTo(4.2, within(1e-9));
    assertThat(readSingleFrame(directory.resolve("fine")).depth().metres(3, 3))
        .isCloseTo(4.2, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "cy": 11                                          | depthUnit is missing
          "cy": 11, "depthUnit": 1000                       | depthUnit must be the meters
          "depthUnit": 0.001                                | cy is missing
          "cy": 11, "depthUnit": 0.001, "distorsion": {}    | unknown key 'distorsion'
          "cy": 11, "depthUnit": 0.001, "version": 2        | newer
          "cy": 11, "depthUnit": 0.001, "width": 64         | camera.json specifies 64
          "cy": 11, "depthUnit": 0,001                      | camera.json:1
          "cy": 11, "depthUnit": 0.001, "distortion": "odd" | distortion.model is missing
          "cy": 11, "depthUnit": 0.001, "distortion": {"model": "odd"} | unknown distortion model 'odd'
          """)
  void rejectsInvalidCameraFile(String jsonFields, String expectedMessage) throws IOException {
    recordFrame(directory, createConstantDepthFrame(0.001, 600));
    Files.writeString(
        directory.resolve("camera.json"),
        "{\"fx\": 40, \"fy\": 40, \"cx\": 15, " + jsonFields + "}");
    assertThatThrownBy(() -> readSingleFrame(directory))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("camera.json", expectedMessage);
  }

  @Test
  void parsesManuallyEditedCameraFile() throws Exception {
    recordFrame(directory, createConstantDepthFrame(0.001, 600));
    Intrinsics expectedIntrinsics = readSingleFrame(directory).camera();
    Path cameraFile = directory.resolve("camera.json");
    String editedJson =
        Files.readString(cameraFile)
            .replace("\n", "\r\n")
            .replaceFirst("(\"fx\" : )([\\d.]+)", "$1\"$2\"")
            .replaceFirst("}\\s*$", ",}");
    Files.writeString(cameraFile, "\uFEFF// 池 1\r\n" + editedJson, StandardCharsets.UTF_16LE);
    assertThat(readSingleFrame(directory).camera()).isEqualTo(expectedIntrinsics);
  }

  @Test
  void reportsCorruptFrameAndContinuesInOrder() throws Exception {
    recordFrame(directory, createConstantDepthFrame(0.001, 600));
    for (String name : List.of("10", "9")) {
      Files.copy(
          directory.resolve("images/000000.png"), directory.resolve("images/" + name + ".png"));
    }
    Files.copy(directory.resolve("images/9.png"), directory.resolve("depth/9.png"));
    Files.copy(directory.resolve("depth/000000.png"), directory.resolve("depth/10.png"));
    try (FrameStream stream = rgbdSource.open(directory.toString(), Options.none())) {
      assertThat(stream.next(Duration.ZERO)).isPresent();
      assertThatThrownBy(() -> stream.next(Duration.ZERO))
          .hasMessageContainingAll("9.png", "16-bit");
      assertThat(stream.next(Duration.ZERO).orElseThrow().name()).endsWith("10.png");
      assertThat(stream.ended()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "fx": 80, "fy": 80, "cx": 31.5, "cy": 23.5
          "fx": 40, "fy": 40, "cx": 21, "cy": 12
          "fx": 40, "fy": 40, "cx": 11.5, "cy": 15.5
          "fx": 40, "fy": 40, "cx": 11.5, "cy": 15.5, "width": 32, "height": 24
          "fx": 40, "fy": 40, "cx": 0, "cy": 0, "width": 32, "height": 24
          "fx": 1.93, "fy": 1.93, "cx": 15.5, "cy": 11.5
          """)
  void rejectsImplausibleIntrinsicsUnlessCropped(String jsonFields) throws Exception {
    recordFrame(directory, createConstantDepthFrame(0.001, 600));
    Files.writeString(
        directory.resolve("camera.json"), "{\"depthUnit\": 0.001, " + jsonFields + "}");
    assertThatThrownBy(() -> readSingleFrame(directory))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("camera.json", "32 x 24", "cx");
    Files.writeString(
        directory.resolve("camera.json"),
        "{\"depthUnit\": 0.001, \"cropped\": true, " + jsonFields + "}");
    Frame croppedFrame = readSingleFrame(directory);
    recordFrame(directory.resolve("copy"), croppedFrame);
    assertThat(readSingleFrame(directory.resolve("copy")).camera())
        .isEqualTo(croppedFrame.camera());
  }

  @Test
  void preservesBaseFrameAndUnitOfDistantPose() throws Exception {
    Pose distantPose = new Pose(new Vector3(400, -120, 500), Rotation.IDENTITY);
    recordFrame(
        directory,
        createConstantDepthFrame(0.001, 600).withArmPose(distantPose).withBaseFrame("map"));
    assertThat(readSingleFrame(directory).armPose()).isEqualTo(distantPose);
    assertThat(readSingleFrame(directory).baseFrame()).isEqualTo("map");
    Files.writeString(
        directory.resolve("frames/000000.json"),
        JsonFiles.MAPPER.writeValueAsString(Map.of("armPose", distantPose.toMap())));
    assertThatThrownBy(() -> readSingleFrame(directory))
        .hasMessageContainingAll("000000.json", "millimeters");
  }

  @ParameterizedTest
  @ValueSource(strings = {"val/images/000000.png", "val/images", "."})
  void loadsDepthForAnyPathToImage(String path) throws InterruptedException {
    recordFrame(directory.resolve("val"), createConstantDepthFrame(0.001, 600));
    try (FrameStream stream =
        imageSource.open(directory.resolve(path).toString(), Options.none())) {
      Frame frame = stream.next(Duration.ZERO).orElseThrow();
      assertThat(frame.name()).endsWith("val/images/000000.png".replace('/', File.separatorChar));
      assertThat(frame.depth().metres(3, 3)).isCloseTo(0.6, within(1e-9));
      assertThat(stream.ended()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "color_0001.png, depth_0001.png",
    "row 1_Color.png, row 1_Depth.png",
    "frame-01.color.png, frame-01.depth.png",
    "rgb7.png, 7.PNG"
  })
  void findsDepthFileWithDifferentStreamToken(String imageFileName, String depthFileName)
      throws Exception {
    recordFrame(directory, createConstantDepthFrame(0.001, 500));
    Files.move(directory.resolve("images/000000.png"), directory.resolve("images", imageFileName));
    Files.move(directory.resolve("depth/000000.png"), directory.resolve("depth", depthFileName));
    assertThat(readSingleFrame(directory).depth().metres(3, 3)).isCloseTo(0.5, within(1e-9));
    Files.copy(
        directory.resolve("depth", depthFileName),
        directory.resolve("depth", "raw_" + depthFileName));
    assertThatThrownBy(() -> readSingleFrame(directory))
        .hasMessageContainingAll(depthFileName, "raw_");
  }

  @Test
  void reportsDepthFilesWithoutColorImage() throws IOException {
    recordFrame(directory.resolve("clip"), createConstantDepthFrame(0.001, 500));
    Path depthFile = directory.resolve("clip/depth/depth_000000.png");
    Files.move(directory.resolve("clip/depth/000000.png"), depthFile);
    Path unmatchedFile = Files.copy(depthFile, depthFile.resolveSibling("000001.npy"));
    try (FrameStream rgbdStream =
            rgbdSource.open(directory.resolve("clip").toString(), Options.none());
        FrameStream imageStream = imageSource.open(directory.toString(), Options.none())) {
      String expectedNotice =
          "depth files without a color image, skipped: 1 (" + unmatchedFile + ")";
      assertThat(rgbdStream.takeNotices()).containsExactly(expectedNotice);
      assertThat(imageStream.takeNotices()).containsExactly(expectedNotice);
    }
  }

  @Test
  void recordsLabeledFramesAsOneSplit() {
    GroundTruth groundTruth = new GroundTruth(List.of("pod"), List.of(), null, List.of());
    recordFrame(directory, createConstantDepthFrame(0.001, 500).withTruth(groundTruth));
    Dataset dataset =
        TestParts.fromClassPath()
            .withPart(
                DatasetFormat.class, "yolo", format -> format.read(directory, Progress.SILENT));
    assertThat(dataset.splits()).containsOnlyKeys(Dataset.ALL);
    assertThat(dataset.validation()).hasSize(1);
  }

  @Test
  void ignoresDepthFileOfAnotherFrame() throws IOException {
    recordFrame(directory, createConstantDepthFrame(0.001, 500));
    Files.move(directory.resolve("depth/000000.png"), directory.resolve("depth/depth_000001.png"));
    assertThatThrownBy(() -> readSingleFrame(directory))
        .hasMessageContainingAll("000000.png", "no such file");
  }

  @ParameterizedTest
  @CsvSource({
    "<u2, False, 500, 0.001",
    ">u2, True, 5000, 0.0001",
    "<i4, False, 500, 0.001",
    "<f4, False, 0.5, 0.001",
    "<f4, True, 0.5, 1",
    "<f8, False, 500.2, 0.001"
  })
  void readsDepthFromNumpyArray(
      String dtype, String columnMajor, double depthValue, double depthUnit) throws Exception {
    writeNumpyDepth(dtype, columnMajor, depthValue, depthUnit);
    DepthImage depthImage = readSingleFrame(directory).depth();
    assertThat(depthImage.metres(5, 2)).isCloseTo(0.5, within(1e-9));
    assertThat(depthImage.metres(2, 5)).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "<u2, 1, depthUnit",
    "<f4, 1, depthUnit",
    "|u1, 0.001, 16 bits",
    "<f2, 0.001, truncated"
  })
  void rejectsInvalidNumpyDepth(String dtype, double depthUnit, String expectedMessage)
      throws IOException {
    writeNumpyDepth(dtype, "False", 500, depthUnit);
    assertThatThrownBy(() -> readSingleFrame(directory))
        .hasMessageContainingAll("000000.npy", expectedMessage);
  }

  /// Only pixel (5, 2) has a valid depth. An unlisted `dtype` is written with too few bytes.
  private void writeNumpyDepth(
      String dtype, String columnMajor, double depthValue, double depthUnit) throws IOException {
    recordFrame(directory, createConstantDepthFrame(0.001, 1));
    Files.delete(directory.resolve("depth/000000.png"));
    Path cameraFile = directory.resolve("camera.json");
    Files.writeString(
        cameraFile, Files.readString(cameraFile).replace("0.001", Double.toString(depthUnit)));
    String header =
        "{'descr': '%s', 'fortran_order': %s, 'shape': (24, 32), }\n".formatted(dtype, columnMajor);
    ByteBuffer bytes = ByteBuffer.allocate(1 << 13).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put("\u0093NUMPY\1\0".getBytes(StandardCharsets.ISO_8859_1));
    bytes.putShort((short) header.length()).put(header.getBytes(StandardCharsets.US_ASCII));
    bytes.order(dtype.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < 24 * 32; i++) {
      double element = i == (columnMajor.equals("True") ? 5 * 24 + 2 : 2 * 32 + 5) ? depthValue : 0;
      switch (dtype.substring(1)) {
        case "u2" -> bytes.putShort((short) element);
        case "i4" -> bytes.putInt((int) element);
        case "f4" -> bytes.putFloat(element == 0 ? Float.NaN : (float) element);
        case "f8" -> bytes.putDouble(element);
        default -> bytes.put((byte) element);
      }
    }
    Files.write(
        directory.resolve("depth/000000.npy"), Arrays.copyOf(bytes.array(), bytes.position()));
  }

  @Test
  void streamsOrReportsEveryImageFile() throws Exception {
    Image image = Image.filled(8, 8, 0);
    for (String name : List.of("top.png", "a/b/c/d/e/deep.png", ".thumbnails/top.png")) {
      ImageCodec.write(directory.resolve(name), image);
    }
    byte[] jpeg = ImageCodec.encode(image, "jpg");
    new Output("pick", List.of()).writeJpeg(directory.resolve("out/top-picks.jpg"), jpeg);
    Files.write(directory.resolve("unended.jpg"), Arrays.copyOf(jpeg, jpeg.length - 2));
    Files.writeString(directory.resolve("a/raw.DNG"), "");
    Files.createSymbolicLink(directory.resolve("a/loop"), directory);
    try (FrameStream stream = imageSource.open(directory.toString(), Options.none())) {
      for (String name : List.of("deep.png", "top.png", "unended.jpg")) {
        assertThat(stream.next(Duration.ZERO).orElseThrow().name()).endsWith(name);
      }
      assertThat(stream.ended()).isTrue();
      assertThat(stream.takeNotices())
          .satisfiesExactly(
              notice -> assertThat(notice).contains("raw.DNG"),
              notice -> assertThat(notice).contains("top-picks.jpg"),
              notice -> assertThat(notice).contains("unended.jpg", "end marker"));
      assertThat(stream.takeNotices()).isEmpty();
    }
  }

  @Test
  void reportsImageOutsideImageDirectory() {
    recordFrame(directory, createConstantDepthFrame(0.001, 600));
    ImageCodec.write(directory.resolve("extra/a.png"), Image.filled(8, 8, 0));
    try (FrameStream stream = rgbdSource.open(directory.toString(), Options.none())) {
      assertThat(stream.takeNotices()).singleElement().asString().contains("skipped: 1", "a.png");
    }
  }

  private static Instance createInstance(String className, Mask mask) {
    return new Instance(className, 1, mask.computeBounds(), mask);
  }

  private static Frame createConstantDepthFrame(double depthUnit, int depthValue) {
    short[] depthValues = new short[32 * 24];
    Arrays.fill(depthValues, (short) depthValue);
    return new Frame(
        "wall",
        Image.filled(32, 24, 90),
        INTRINSICS,
        new DepthImage(INTRINSICS, depthUnit, depthValues),
        null,
        null,
        null);
  }

  private static void recordFrame(Path outputDirectory, Frame frame) {
    try (FrameRecorder.Recording recording = new RgbdDirectoryRecorder().start(outputDirectory)) {
      recording.add(frame);
    }
  }

  @Test
  void skipsDepthImagesInNestedRgbdDirectories(@TempDir Path datasetDirectory)
      throws InterruptedException {
    for (String subdirectory : List.of("images", "depth")) {
      ImageCodec.write(
          datasetDirectory.resolve("val", subdirectory, "0.png"), Image.filled(4, 4, 0));
    }

    try (FrameStream stream = imageSource.open(datasetDirectory.toString(), Options.none())) {
      assertThat(stream.next(Duration.ZERO).orElseThrow().name())
          .isEqualTo(datasetDirectory.resolve("val/images/0.png").toString());
      assertThat(stream.ended()).isTrue();
    }
  }

  private Frame readSingleFrame(Path rgbdDirectory) throws InterruptedException {
    assertThat(rgbdSource.accepts(rgbdDirectory.toString())).isTrue();
    assertThat(imageSource.accepts(rgbdDirectory.toString())).isFalse();
    try (FrameStream stream = rgbdSource.open(rgbdDirectory.toString(), Options.none())) {
      Frame frame = stream.next(Duration.ZERO).orElseThrow();
      assertThat(stream.next(Duration.ZERO)).isEmpty();
      return frame;
    }
  }
}
