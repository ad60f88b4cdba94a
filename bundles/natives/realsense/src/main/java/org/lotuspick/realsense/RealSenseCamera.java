package org.lotuspick.realsense;

import static org.bytedeco.librealsense2.global.realsense2.RS2_API_VERSION;
import static org.bytedeco.librealsense2.global.realsense2.RS2_CAMERA_INFO_PRODUCT_ID;
import static org.bytedeco.librealsense2.global.realsense2.RS2_CAMERA_INFO_SERIAL_NUMBER;
import static org.bytedeco.librealsense2.global.realsense2.RS2_CAMERA_INFO_USB_TYPE_DESCRIPTOR;
import static org.bytedeco.librealsense2.global.realsense2.RS2_EXTENSION_DEPTH_FRAME;
import static org.bytedeco.librealsense2.global.realsense2.RS2_EXTENSION_DEPTH_SENSOR;
import static org.bytedeco.librealsense2.global.realsense2.RS2_FORMAT_RGB8;
import static org.bytedeco.librealsense2.global.realsense2.RS2_FORMAT_Z16;
import static org.bytedeco.librealsense2.global.realsense2.RS2_FRAME_METADATA_TIME_OF_ARRIVAL;
import static org.bytedeco.librealsense2.global.realsense2.RS2_OPTION_VISUAL_PRESET;
import static org.bytedeco.librealsense2.global.realsense2.RS2_PRODUCT_LINE_DEPTH;
import static org.bytedeco.librealsense2.global.realsense2.RS2_STREAM_COLOR;
import static org.bytedeco.librealsense2.global.realsense2.RS2_STREAM_DEPTH;
import static org.bytedeco.librealsense2.global.realsense2.RS2_TIMESTAMP_DOMAIN_HARDWARE_CLOCK;
import static org.bytedeco.librealsense2.global.realsense2.rs2_config_can_resolve;
import static org.bytedeco.librealsense2.global.realsense2.rs2_config_enable_device;
import static org.bytedeco.librealsense2.global.realsense2.rs2_config_enable_stream;
import static org.bytedeco.librealsense2.global.realsense2.rs2_create_config;
import static org.bytedeco.librealsense2.global.realsense2.rs2_create_context;
import static org.bytedeco.librealsense2.global.realsense2.rs2_create_device;
import static org.bytedeco.librealsense2.global.realsense2.rs2_create_pipeline;
import static org.bytedeco.librealsense2.global.realsense2.rs2_create_sensor;
import static org.bytedeco.librealsense2.global.realsense2.rs2_depth_frame_get_units;
import static org.bytedeco.librealsense2.global.realsense2.rs2_extract_frame;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_device_count;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_device_info;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_error_message;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_extrinsics;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_frame_data;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_frame_metadata;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_frame_stream_profile;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_frame_stride_in_bytes;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_frame_timestamp;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_frame_timestamp_domain;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_sensors_count;
import static org.bytedeco.librealsense2.global.realsense2.rs2_get_video_stream_intrinsics;
import static org.bytedeco.librealsense2.global.realsense2.rs2_is_frame_extendable_to;
import static org.bytedeco.librealsense2.global.realsense2.rs2_is_sensor_extendable_to;
import static org.bytedeco.librealsense2.global.realsense2.rs2_pipeline_profile_get_device;
import static org.bytedeco.librealsense2.global.realsense2.rs2_pipeline_start_with_config;
import static org.bytedeco.librealsense2.global.realsense2.rs2_pipeline_wait_for_frames;
import static org.bytedeco.librealsense2.global.realsense2.rs2_query_devices_ex;
import static org.bytedeco.librealsense2.global.realsense2.rs2_query_sensors;
import static org.bytedeco.librealsense2.global.realsense2.rs2_release_frame;
import static org.bytedeco.librealsense2.global.realsense2.rs2_set_option;
import static org.bytedeco.librealsense2.global.realsense2.rs2_supports_device_info;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.librealsense2.rs2_config;
import org.bytedeco.librealsense2.rs2_context;
import org.bytedeco.librealsense2.rs2_device;
import org.bytedeco.librealsense2.rs2_device_list;
import org.bytedeco.librealsense2.rs2_error;
import org.bytedeco.librealsense2.rs2_extrinsics;
import org.bytedeco.librealsense2.rs2_frame;
import org.bytedeco.librealsense2.rs2_intrinsics;
import org.bytedeco.librealsense2.rs2_options;
import org.bytedeco.librealsense2.rs2_pipeline;
import org.bytedeco.librealsense2.rs2_pipeline_profile;
import org.bytedeco.librealsense2.rs2_sensor;
import org.bytedeco.librealsense2.rs2_sensor_list;
import org.bytedeco.librealsense2.rs2_stream_profile;

/// A streaming camera. Only frames are released; other handles live until the process exits.
final class RealSenseCamera {
  /// Effectively infinite: the parent process enforces the camera timeout.
  private static final int TIMEOUT_MILLIS = Integer.MAX_VALUE;

  private final rs2_error error = new rs2_error();
  private final rs2_intrinsics intrinsics = new rs2_intrinsics();
  private final rs2_extrinsics extrinsics = new rs2_extrinsics();
  private final rs2_pipeline pipeline;
  private final double maxTimeDifferenceMillis;

  RealSenseCamera(StreamConfig requestedConfig) throws IOException {
    // Without this directory, as in a container, librealsense crashes during device enumeration.
    if (System.getProperty("os.name").equals("Linux")
        && !Files.isDirectory(Path.of("/dev/bus/usb"))) {
      throw new IOException("no camera is connected: this machine has no USB (/dev/bus/usb)");
    }
    rs2_context context = checkResult(rs2_create_context(RS2_API_VERSION, error));
    rs2_config config = checkResult(rs2_create_config(error));
    rs2_device device = findDevice(context, requestedConfig.serialNumber());
    StreamConfig streamConfig =
        requestedConfig.adaptToDevice(
            getDeviceInfo(device, RS2_CAMERA_INFO_PRODUCT_ID),
            getDeviceInfo(device, RS2_CAMERA_INFO_USB_TYPE_DESCRIPTOR));
    maxTimeDifferenceMillis = Math.max(100, 1500.0 / streamConfig.frameRate());
    rs2_config_enable_device(config, getDeviceInfo(device, RS2_CAMERA_INFO_SERIAL_NUMBER), error);
    checkError();
    enableStreams(config, streamConfig);
    pipeline = checkResult(rs2_create_pipeline(context, error));
    if (checkResult(rs2_config_can_resolve(config, pipeline, error)) == 0) {
      throw new IOException(
          "the camera does not support this resolution and frame rate; over USB 2, try width 640, height 480 and rate 15");
    }
    rs2_pipeline_profile pipelineProfile =
        checkResult(rs2_pipeline_start_with_config(pipeline, config, error));
    if (streamConfig.presetIndex() > 0) {
      // A preset takes effect only through the streaming pipeline's device handle.
      applyPreset(
          checkResult(rs2_pipeline_profile_get_device(pipelineProfile, error)),
          streamConfig.presetIndex());
    }
  }

  /// Blocks until the next frameset. If one stream stalls, the pipeline keeps pairing its last
  /// frame with new frames of the other; the result is empty for such a frameset.
  Optional<DriverMessage.Frameset> waitForFrameset() throws IOException {
    rs2_frame compositeFrame =
        checkResult(rs2_pipeline_wait_for_frames(pipeline, TIMEOUT_MILLIS, error));
    rs2_frame firstFrame = checkResult(rs2_extract_frame(compositeFrame, 0, error));
    rs2_frame secondFrame = checkResult(rs2_extract_frame(compositeFrame, 1, error));
    try {
      if (Math.abs(getTimestampMillis(firstFrame) - getTimestampMillis(secondFrame))
          > maxTimeDifferenceMillis) {
        return Optional.empty();
      }
      boolean isDepthFirst =
          checkResult(rs2_is_frame_extendable_to(firstFrame, RS2_EXTENSION_DEPTH_FRAME, error))
              != 0;
      return Optional.of(
          isDepthFirst
              ? copyFrameset(secondFrame, firstFrame)
              : copyFrameset(firstFrame, secondFrame));
    } finally {
      rs2_release_frame(firstFrame);
      rs2_release_frame(secondFrame);
      rs2_release_frame(compositeFrame);
    }
  }

  private DriverMessage.Frameset copyFrameset(rs2_frame colorFrame, rs2_frame depthFrame)
      throws IOException {
    rs2_get_extrinsics(
        getStreamProfile(depthFrame), getStreamProfile(colorFrame), extrinsics, error);
    checkError();
    float[] extrinsicValues = new float[12];
    extrinsics.rotation().get(extrinsicValues, 0, 9);
    extrinsics.translation().get(extrinsicValues, 9, 3);
    return new DriverMessage.Frameset(
        getTimestampMillis(colorFrame),
        copyStreamFrame(colorFrame, 3),
        copyStreamFrame(depthFrame, 2),
        extrinsicValues,
        checkResult(rs2_depth_frame_get_units(depthFrame, error)));
  }

  /// Returns the capture time of `frame` on the host clock. The device clock starts at power-up,
  /// and librealsense's conversion can run ahead, such as at the wraparound every 72 minutes.
  private double getTimestampMillis(rs2_frame frame) throws IOException {
    double arrivalMillis =
        (double)
            checkResult(rs2_get_frame_metadata(frame, RS2_FRAME_METADATA_TIME_OF_ARRIVAL, error));
    return checkResult(rs2_get_frame_timestamp_domain(frame, error))
            == RS2_TIMESTAMP_DOMAIN_HARDWARE_CLOCK
        ? arrivalMillis
        : Math.min(arrivalMillis, checkResult(rs2_get_frame_timestamp(frame, error)));
  }

  private DriverMessage.StreamFrame copyStreamFrame(rs2_frame frame, int bytesPerPixel)
      throws IOException {
    rs2_get_video_stream_intrinsics(getStreamProfile(frame), intrinsics, error);
    checkError();
    float[] intrinsicValues =
        Arrays.copyOf(
            new float[] {intrinsics.fx(), intrinsics.fy(), intrinsics.ppx(), intrinsics.ppy()}, 9);
    intrinsics.coeffs().get(intrinsicValues, 4, 5);
    long stride = checkResult(rs2_get_frame_stride_in_bytes(frame, error));
    BytePointer pixelPointer = new BytePointer(checkResult(rs2_get_frame_data(frame, error)));
    int rowBytes = bytesPerPixel * intrinsics.width();
    byte[] pixels = new byte[rowBytes * intrinsics.height()];
    for (int y = 0; y < intrinsics.height(); y++) {
      pixelPointer.position(y * stride).get(pixels, y * rowBytes, rowBytes);
    }
    return new DriverMessage.StreamFrame(
        intrinsics.width(), intrinsics.height(), intrinsics.model(), intrinsicValues, pixels);
  }

  private rs2_stream_profile getStreamProfile(rs2_frame frame) throws IOException {
    return checkResult(rs2_get_frame_stream_profile(frame, error));
  }

  private void enableStreams(rs2_config config, StreamConfig mode) throws IOException {
    int fps = mode.frameRate();
    rs2_config_enable_stream(
        config, RS2_STREAM_COLOR, -1, mode.width(), mode.height(), RS2_FORMAT_RGB8, fps, error);
    checkError();
    int width = mode.depthWidth();
    rs2_config_enable_stream(
        config, RS2_STREAM_DEPTH, -1, width, mode.depthHeight(), RS2_FORMAT_Z16, fps, error);
    checkError();
  }

  private rs2_device findDevice(rs2_context context, String serialNumber) throws IOException {
    // The product line filter excludes ordinary webcams.
    rs2_device_list devices =
        checkResult(rs2_query_devices_ex(context, RS2_PRODUCT_LINE_DEPTH, error));
    List<String> otherSerialNumbers = new ArrayList<>();
    int deviceCount = checkResult(rs2_get_device_count(devices, error));
    for (int i = 0; i < deviceCount; i++) {
      rs2_device device = checkResult(rs2_create_device(devices, i, error));
      String deviceSerialNumber = getDeviceInfo(device, RS2_CAMERA_INFO_SERIAL_NUMBER);
      if (serialNumber.isEmpty() || serialNumber.equals(deviceSerialNumber)) {
        return device;
      }
      otherSerialNumbers.add(deviceSerialNumber);
    }
    throw new IOException(
        otherSerialNumbers.isEmpty()
            ? UsbDevices.explainMissingCamera(UsbDevices.SYSFS_DIRECTORY)
            : "no camera has the serial number %s; connected: %s"
                .formatted(serialNumber, String.join(", ", otherSerialNumbers)));
  }

  /// Empty if `device` does not support `key`; for example, a GMSL camera has no USB type.
  private String getDeviceInfo(rs2_device device, int key) throws IOException {
    return checkResult(rs2_supports_device_info(device, key, error)) == 0
        ? ""
        : checkResult(rs2_get_device_info(device, key, error)).getString();
  }

  private void applyPreset(rs2_device device, int presetIndex) throws IOException {
    rs2_sensor_list sensors = checkResult(rs2_query_sensors(device, error));
    int sensorCount = checkResult(rs2_get_sensors_count(sensors, error));
    for (int i = 0; i < sensorCount; i++) {
      rs2_sensor sensor = checkResult(rs2_create_sensor(sensors, i, error));
      if (checkResult(rs2_is_sensor_extendable_to(sensor, RS2_EXTENSION_DEPTH_SENSOR, error))
          != 0) {
        rs2_set_option(
            new rs2_options(sensor), RS2_OPTION_VISUAL_PRESET, (float) presetIndex, error);
        checkError();
      }
    }
  }

  private <T> T checkResult(T result) throws IOException {
    checkError();
    return result;
  }

  private void checkError() throws IOException {
    if (!error.isNull()) {
      throw new IOException(rs2_get_error_message(error).getString());
    }
  }
}
