package org.lotuspick.video.internal;

import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_DATA_DISPLAYMATRIX;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_side_data_get;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_unref;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_alloc_context3;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_free_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_open2;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_to_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_receive_frame;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_send_packet;
import static org.bytedeco.ffmpeg.global.avformat.av_find_best_stream;
import static org.bytedeco.ffmpeg.global.avformat.av_read_frame;
import static org.bytedeco.ffmpeg.global.avformat.avformat_close_input;
import static org.bytedeco.ffmpeg.global.avformat.avformat_find_stream_info;
import static org.bytedeco.ffmpeg.global.avformat.avformat_index_get_entries_count;
import static org.bytedeco.ffmpeg.global.avformat.avformat_open_input;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EOF;
import static org.bytedeco.ffmpeg.global.avutil.AVMEDIA_TYPE_VIDEO;
import static org.bytedeco.ffmpeg.global.avutil.AV_LOG_QUIET;
import static org.bytedeco.ffmpeg.global.avutil.AV_NOPTS_VALUE;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_RGB24;
import static org.bytedeco.ffmpeg.global.avutil.av_dict_free;
import static org.bytedeco.ffmpeg.global.avutil.av_dict_set;
import static org.bytedeco.ffmpeg.global.avutil.av_display_rotation_get;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_free;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_unref;
import static org.bytedeco.ffmpeg.global.avutil.av_log_set_level;
import static org.bytedeco.ffmpeg.global.avutil.av_q2d;
import static org.bytedeco.ffmpeg.global.swscale.sws_alloc_context;
import static org.bytedeco.ffmpeg.global.swscale.sws_free_context;
import static org.bytedeco.ffmpeg.global.swscale.sws_scale_frame;
import static org.bytedeco.ffmpeg.presets.avutil.AVERROR_EAGAIN;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.bytedeco.ffmpeg.avcodec.AVCodec;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avcodec.AVPacketSideData;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.MatConversions;

/// The FFmpeg state for one file. It must be closed even if `open` fails.
final class VideoDecoder implements AutoCloseable {
  private final AVFormatContext formatContext = new AVFormatContext(null);
  private final AVCodecContext codecContext = avcodec_alloc_context3(null);
  private final AVPacket packet = av_packet_alloc();
  private final AVFrame decodedFrame = av_frame_alloc();
  private final AVFrame rgbFrame = av_frame_alloc();
  private final SwsContext swsContext = sws_alloc_context();
  private int streamIndex;
  private int rotationQuadrants;
  private long packetCount;

  void open(Path file) throws IOException {
    av_log_set_level(AV_LOG_QUIET);
    // FFmpeg detects the format by content; a playlist with a video extension could open any URL.
    AVDictionary openOptions = new AVDictionary(null);
    av_dict_set(openOptions, "protocol_whitelist", "file", 0);
    av_dict_set(openOptions, "format_whitelist", "mov,matroska,avi", 0);
    int status;
    try (BytePointer url = new BytePointer("file:" + file, StandardCharsets.UTF_8)) {
      status = avformat_open_input(formatContext, url, null, openOptions);
    }
    av_dict_free(openOptions);
    checkStatus(status, "not a complete MP4, MOV, MKV, WebM or AVI video");
    checkStatus(
        avformat_find_stream_info(formatContext, (AVDictionary) null), "the video is corrupt");
    AVCodec codec = new AVCodec(null);
    streamIndex =
        checkStatus(
            av_find_best_stream(formatContext, AVMEDIA_TYPE_VIDEO, -1, -1, codec, 0),
            "the file contains no decodable video stream");
    AVCodecParameters parameters = getStream().codecpar();
    checkStatus(avcodec_parameters_to_context(codecContext, parameters), "the video is corrupt");
    codecContext.max_pixels(ImageCodec.MAX_PIXELS);
    checkStatus(
        avcodec_open2(codecContext, codec, (AVDictionary) null),
        "the video decoder cannot be opened");
    AVPacketSideData displayMatrix =
        av_packet_side_data_get(
            parameters.coded_side_data(),
            parameters.nb_coded_side_data(),
            AV_PKT_DATA_DISPLAYMATRIX);
    if (displayMatrix != null) {
      double degrees = -av_display_rotation_get(new IntPointer(displayMatrix.data()));
      rotationQuadrants = Math.floorMod(Math.round(degrees / 90), 4);
    }
  }

  /// Decodes the next frame; returns false at the end of the stream.
  boolean decodeNextFrame() throws IOException {
    int status = avcodec_receive_frame(codecContext, decodedFrame);
    for (; status == AVERROR_EAGAIN(); status = avcodec_receive_frame(codecContext, decodedFrame)) {
      sendNextPacket();
    }
    if (status == AVERROR_EOF) {
      // A truncated file has fewer packets than its index has entries.
      checkStatus(
          packetCount < Math.max(1, avformat_index_get_entries_count(getStream())) ? -1 : 0,
          "the video is truncated");
      return false;
    }
    checkStatus(decodedFrame.decode_error_flags() == 0 ? status : -1, "the video is corrupt");
    return true;
  }

  /// Returns the decoded frame as RGB, rotated according to the display matrix.
  Image getImage() throws IOException {
    av_frame_unref(rgbFrame);
    rgbFrame.format(AV_PIX_FMT_RGB24).width(decodedFrame.width()).height(decodedFrame.height());
    checkStatus(
        sws_scale_frame(swsContext, rgbFrame, decodedFrame),
        "the pixel format cannot be converted to RGB");
    return MatConversions.callInPointerScope(() -> {
      Size size = new Size(rgbFrame.width(), rgbFrame.height());
      Mat pixels = new Mat(size, opencv_core.CV_8UC3, rgbFrame.data(0), rgbFrame.linesize(0));
      if (rotationQuadrants == 0) {
        return MatConversions.toImage(pixels);
      }
      Mat rotatedPixels = new Mat();
      opencv_core.rotate(
          pixels, rotatedPixels, opencv_core.ROTATE_90_CLOCKWISE + rotationQuadrants - 1);
      return MatConversions.toImage(rotatedPixels);
    });
  }

  /// Returns the presentation timestamp of the decoded frame, if it has one.
  Optional<Instant> getTimestamp() {
    long ticks = decodedFrame.best_effort_timestamp();
    long nanos = Math.round(1e9 * av_q2d(getStream().time_base()) * (double) ticks);
    return ticks == AV_NOPTS_VALUE ? Optional.empty() : Optional.of(Instant.EPOCH.plusNanos(nanos));
  }

  @Override
  public void close() {
    sws_free_context(swsContext);
    av_frame_free(rgbFrame);
    av_frame_free(decodedFrame);
    av_packet_free(packet);
    avcodec_free_context(codecContext);
    avformat_close_input(formatContext);
  }

  /// Sends the next packet to the decoder, or a flush packet at the end of the file.
  private void sendNextPacket() throws IOException {
    av_packet_unref(packet);
    int status = av_read_frame(formatContext, packet);
    if (status == AVERROR_EOF) {
      status = avcodec_send_packet(codecContext, null);
    } else if (status >= 0 && packet.stream_index() == streamIndex) {
      packetCount++;
      status = avcodec_send_packet(codecContext, packet);
    }
    checkStatus(status, "the video is corrupt or truncated");
  }

  private AVStream getStream() {
    return formatContext.streams(streamIndex);
  }

  private static int checkStatus(int status, String errorMessage) throws IOException {
    if (status < 0) {
      throw new FileFormatException(errorMessage);
    }
    return status;
  }
}
