package org.lotuspick.pipeline;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/// A snapshot of a pipeline's state and counters.
///
/// @param state `running`, `ended` at the end of its recording, or `stopped`
/// @param camera `streaming`, `ended`, or the source's error message
/// @param vision `ok`, or the reason why no position is measured
/// @param framesPerSecond over the last five seconds
/// @param frames the number of frames whose targets were enqueued for the sinks
/// @param dropped the number of frames that a newer frame replaced
/// @param late the number of frames that exceeded `maxAge` after localization
/// @param failed the number of frames that failed with an error
/// @param targets the number of targets in the last frame
/// @param reasons the number of fruits without a measured position since the start, by reason
public record PipelineStatus(
    String state,
    String source,
    String camera,
    String vision,
    Path model,
    String strategy,
    double framesPerSecond,
    long frames,
    long dropped,
    long late,
    long failed,
    int targets,
    Map<String, Long> reasons,
    List<StageLatency> latency,
    List<SinkStatus> sinks) {
  /// The latency of one stage over its most recent few hundred frames.
  public record StageLatency(String stage, double medianMs, double p99Ms) {}

  /// The state and counters of one sink.
  ///
  /// @param state `ok`, or the sink's error message
  /// @param dropped the number of frames lost to backpressure or to send errors
  public record SinkStatus(
      String name, String destination, String state, long sent, long dropped) {}
}
