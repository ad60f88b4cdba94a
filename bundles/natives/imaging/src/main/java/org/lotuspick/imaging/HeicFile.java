package org.lotuspick.imaging;

import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_ID_HEVC;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_DATA_DISPLAYMATRIX;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_DATA_FRAME_CROPPING;
import static org.bytedeco.ffmpeg.global.avformat.AV_DISPOSITION_DEFAULT;
import static org.bytedeco.ffmpeg.global.avformat.AV_STREAM_GROUP_PARAMS_TILE_GRID;

import com.drew.imaging.FileType;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avcodec.AVPacketSideData;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIndexEntry;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avformat.AVStreamGroup;
import org.bytedeco.ffmpeg.avformat.AVStreamGroupTileGrid;
import org.bytedeco.ffmpeg.global.avcodec;
import org.bytedeco.ffmpeg.global.avformat;
import org.bytedeco.ffmpeg.global.avutil;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.vision.Image;

/// The primary image of a HEIC file. FFmpeg reads the container and decodes the tiles; its caller
/// must stitch, crop and orient them. Thumbnails, depth and gain maps are skipped.
final class HeicFile implements AutoCloseable {
  private final AVFormatContext container = new AVFormatContext(null);

  /// A coded image, and the position of its top left pixel in the cropped image.
  private record Tile(AVStream stream, int left, int top) {}

  /// @param width after cropping and before the orientation is applied, like `height`
  /// @param orientation as in EXIF
  private record Layout(List<Tile> tiles, int width, int height, int orientation) {}

  private HeicFile(Path file) throws IOException {
    avutil.av_log_set_level(avutil.AV_LOG_QUIET);
    try (var url = new BytePointer("file:" + file, StandardCharsets.UTF_8)) {
      if (avformat.avformat_open_input(container, url, avformat.av_find_input_format("mov"), null)
          < 0) {
        throw ImageIntegrityChecker.createCorruptImageException();
      }
    }
  }

  /// Reads the size and orientation, and checks that the file holds every tile.
  static ImageHeader readHeader(Path file) throws IOException {
    try (var heic = new HeicFile(file)) {
      Layout layout = heic.findLayout();
      long fileLength = Files.size(file);
      for (Tile tile : layout.tiles()) {
        AVIndexEntry entry = avformat.avformat_index_get_entry(tile.stream(), 0);
        if (entry == null || entry.pos() + entry.size() > fileLength) {
          throw ImageIntegrityChecker.createCorruptImageException();
        }
        if (tile.stream().codecpar().codec_id() != AV_CODEC_ID_HEVC) {
          throw new FileFormatException(
              "the HEIF image is not coded with HEVC; convert it to JPEG");
        }
      }
      return ImageHeader.of(FileType.Heif, layout.width(), layout.height(), layout.orientation());
    }
  }

  /// Decodes and orients the image of a file whose header was read without an error.
  static Image decode(Path file) throws IOException {
    AVPacket packet = avcodec.av_packet_alloc();
    try (var heic = new HeicFile(file)) {
      Layout layout = heic.findLayout();
      Image unorientedImage = Image.filled(layout.width(), layout.height(), 0);
      List<Tile> pendingTiles = new ArrayList<>(layout.tiles());
      while (!pendingTiles.isEmpty()) {
        avcodec.av_packet_unref(packet);
        if (avformat.av_read_frame(heic.container, packet) < 0) {
          throw ImageIntegrityChecker.createCorruptImageException();
        }
        int streamIndex = packet.stream_index();
        List<Tile> tiles =
            pendingTiles.stream().filter(tile -> tile.stream().index() == streamIndex).toList();
        if (!tiles.isEmpty()) {
          Image pixels = TileDecoder.decode(tiles.getFirst().stream().codecpar(), packet);
          tiles.forEach(tile -> Warps.paste(pixels, unorientedImage, tile.left(), tile.top()));
          pendingTiles.removeAll(tiles);
        }
      }
      return MatConversions.transformImage(
          unorientedImage, pixels -> applyOrientation(pixels, layout.orientation()));
    } finally {
      avcodec.av_packet_free(packet);
    }
  }

  @Override
  public void close() {
    avformat.avformat_close_input(container);
  }

  /// FFmpeg gives the primary item the default disposition.
  private Layout findLayout() throws IOException {
    for (int i = 0; i < container.nb_stream_groups(); i++) {
      AVStreamGroup group = container.stream_groups(i);
      if (group.type() == AV_STREAM_GROUP_PARAMS_TILE_GRID
          && (group.disposition() & AV_DISPOSITION_DEFAULT) != 0) {
        return describeGrid(group);
      }
    }
    for (int i = 0; i < container.nb_streams(); i++) {
      if ((container.streams(i).disposition() & AV_DISPOSITION_DEFAULT) != 0) {
        AVCodecParameters codecParameters = container.streams(i).codecpar();
        return applyProperties(
            List.of(new Tile(container.streams(i), 0, 0)),
            codecParameters.width(),
            codecParameters.height(),
            codecParameters.coded_side_data(),
            codecParameters.nb_coded_side_data());
      }
    }
    throw ImageIntegrityChecker.createCorruptImageException();
  }

  private static Layout describeGrid(AVStreamGroup group) {
    AVStreamGroupTileGrid grid = group.params_tile_grid();
    List<Tile> tiles = new ArrayList<>();
    for (int i = 0; i < grid.nb_tiles(); i++) {
      tiles.add(
          new Tile(
              group.streams(grid.offsets_idx(i)),
              grid.offsets_horizontal(i) - grid.horizontal_offset(),
              grid.offsets_vertical(i) - grid.vertical_offset()));
    }
    return applyProperties(
        tiles, grid.width(), grid.height(), grid.coded_side_data(), grid.nb_coded_side_data());
  }

  /// Applies the item's clean aperture, rotation and mirroring. An EXIF orientation only repeats
  /// these in a HEIC file, and must be ignored.
  private static Layout applyProperties(
      List<Tile> tiles, int width, int height, AVPacketSideData sideData, int sideDataCount) {
    // Top, bottom, left and right.
    IntBuffer crop =
        findSideData(sideData, sideDataCount, AV_PKT_DATA_FRAME_CROPPING, ByteOrder.LITTLE_ENDIAN)
            .orElseGet(() -> IntBuffer.allocate(4));
    return new Layout(
        tiles.stream()
            .map(tile ->
                new Tile(tile.stream(), tile.left() - crop.get(2), tile.top() - crop.get(0)))
            .toList(),
        width - crop.get(2) - crop.get(3),
        height - crop.get(0) - crop.get(1),
        findSideData(sideData, sideDataCount, AV_PKT_DATA_DISPLAYMATRIX, ByteOrder.nativeOrder())
            .map(HeicFile::toOrientation)
            .orElse(1));
  }

  private static Optional<IntBuffer> findSideData(
      AVPacketSideData sideDataArray, int entryCount, int type, ByteOrder order) {
    return Optional.ofNullable(avcodec.av_packet_side_data_get(sideDataArray, entryCount, type))
        .map(sideData ->
            sideData.data().capacity(sideData.size()).asByteBuffer().order(order).asIntBuffer());
  }

  /// A display matrix `m` moves (x, y) to (m0 x + m3 y, m1 x + m4 y).
  private static int toOrientation(IntBuffer m) {
    if (Math.abs(m.get(0)) > Math.abs(m.get(3))) {
      return m.get(0) > 0 ? (m.get(4) > 0 ? 1 : 4) : (m.get(4) > 0 ? 2 : 3);
    }
    return m.get(3) > 0 ? (m.get(1) > 0 ? 5 : 8) : (m.get(1) > 0 ? 6 : 7);
  }

  private static Mat applyOrientation(Mat pixels, int orientation) {
    Mat orientedPixels = pixels;
    if (orientation >= ImageHeader.FIRST_TRANSPOSED_ORIENTATION) {
      orientedPixels = new Mat();
      opencv_core.transpose(pixels, orientedPixels);
    }
    // OpenCV's flip codes: 1 mirrors x, 0 mirrors y, and -1 both.
    switch (orientation) {
      case 2, 6 -> opencv_core.flip(orientedPixels, orientedPixels, 1);
      case 3, 7 -> opencv_core.flip(orientedPixels, orientedPixels, -1);
      case 4, 8 -> opencv_core.flip(orientedPixels, orientedPixels, 0);
      default -> {}
    }
    return orientedPixels;
  }
}
