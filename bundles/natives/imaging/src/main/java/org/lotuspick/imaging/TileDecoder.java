package org.lotuspick.imaging;

import static org.bytedeco.opencv.global.opencv_core.CV_8UC3;

import java.io.IOException;
import org.bytedeco.ffmpeg.avcodec.AVCodec;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.global.avcodec;
import org.bytedeco.ffmpeg.global.avutil;
import org.bytedeco.ffmpeg.global.swscale;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.vision.Image;

/// Decodes one coded image of a HEIC file with FFmpeg.
final class TileDecoder {
  private TileDecoder() {}

  static Image decode(AVCodecParameters parameters, AVPacket packet) throws IOException {
    AVCodec codec = avcodec.avcodec_find_decoder(parameters.codec_id());
    AVCodecContext context = avcodec.avcodec_alloc_context3(codec);
    AVFrame yuv = avutil.av_frame_alloc();
    AVFrame rgb = avutil.av_frame_alloc();
    SwsContext converter = swscale.sws_alloc_context();
    try {
      checkStatus(avcodec.avcodec_parameters_to_context(context, parameters));
      context.max_pixels(ImageCodec.MAX_PIXELS).err_recognition(avcodec.AV_EF_EXPLODE);
      checkStatus(avcodec.avcodec_open2(context, codec, (AVDictionary) null));
      checkStatus(avcodec.avcodec_send_packet(context, packet));
      checkStatus(avcodec.avcodec_send_packet(context, null));
      checkStatus(avcodec.avcodec_receive_frame(context, yuv));
      rgb.format(avutil.AV_PIX_FMT_RGB24).width(yuv.width()).height(yuv.height());
      checkStatus(swscale.sws_scale_frame(converter, rgb, yuv));
      return MatConversions.callInPointerScope(() ->
          MatConversions.toImage(
              new Mat(rgb.height(), rgb.width(), CV_8UC3, rgb.data(0), rgb.linesize(0))));
    } finally {
      swscale.sws_free_context(converter);
      avutil.av_frame_free(rgb);
      avutil.av_frame_free(yuv);
      avcodec.avcodec_free_context(context);
    }
  }

  private static void checkStatus(int status) throws IOException {
    if (status < 0) {
      throw ImageIntegrityChecker.createCorruptImageException();
    }
  }
}
