package org.lotuspick.localization;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.Percentiles;
import org.lotuspick.support.geometry.BoxIndex;
import org.lotuspick.support.pick.FruitGeometry;

/// Assigns each fruit a track ID that is stable across frames. Tracks are matched by 3D position in
/// the base frame, or else by image position, predicted from the previous frame's image motion.
///
/// The gating distance is the fruit's radius: touching fruits are twice as far apart, and occlusion
/// shifts the center by less. A track is deleted when depth shows that its position is vacant.
final class TargetTracker {
  private static final Duration BASE_FRAME_TRACK_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration IMAGE_TRACK_TIMEOUT = Duration.ofSeconds(2);
  private static final int MAX_UNMATCHED_TRACK_COUNT = 1000;

  /// The fraction by which a fruit's depth may change between two frames of a moving camera.
  private static final double MAX_DEPTH_CHANGE = 0.2;

  /// @param radius in pixels
  /// @param backDepth of the fruit's far side in the camera frame, in meters; NaN if unknown
  /// @param sphere in the base frame
  private record Track(
      long id,
      Point pixel,
      double radius,
      double backDepth,
      @Nullable Sphere sphere,
      Instant lastSeenTime) {
    Track translate(Point offset) {
      Point translatedPixel = new Point(pixel.x() + offset.x(), pixel.y() + offset.y());
      return new Track(id, translatedPixel, radius, backDepth, sphere, lastSeenTime);
    }

    boolean isRecent(Instant time, Duration timeout) {
      return Duration.between(lastSeenTime, time).abs().compareTo(timeout) <= 0;
    }
  }

  private record Match(int observationIndex, Track track, double distance) {}

  private List<Track> tracks = List.of();
  private Point imageMotion = new Point(0, 0);
  private long lastId;

  /// Returns `targets` with track IDs. If `time` is null, the frame is an independent image.
  ///
  /// @param geometry null if the frame has no depth
  List<Target> assignIds(
      List<Target> targets,
      @Nullable Instant time,
      Picks.Space referenceFrame,
      @Nullable FrameGeometry geometry) {
    if (time == null) {
      return targets.stream().map(target -> target.withId(++lastId)).toList();
    }
    List<Track> observations =
        targets.stream()
            .map(target -> createObservation(target, time, referenceFrame, geometry))
            .toList();
    Map<Integer, Track> matches = matchTracks(observations, time, geometry);
    if (!matches.isEmpty()) {
      imageMotion =
          new Point(
              computeMedianShift(matches, observations, Point::x),
              computeMedianShift(matches, observations, Point::y));
    }
    List<Target> trackedTargets = new ArrayList<>();
    List<Track> nextTracks = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      Track observation = observations.get(i);
      Track previousTrack = matches.get(i);
      long id = previousTrack == null ? ++lastId : previousTrack.id;
      trackedTargets.add(targets.get(i).withId(id));
      Sphere sphere =
          observation.sphere == null && previousTrack != null
              ? previousTrack.sphere
              : observation.sphere;
      nextTracks.add(
          new Track(
              id, observation.pixel, observation.radius, observation.backDepth, sphere, time));
    }
    Set<Track> matchedTracks = new HashSet<>(matches.values());
    tracks.stream()
        .filter(track ->
            !matchedTracks.contains(track)
                && track.isRecent(
                    time, track.sphere == null ? IMAGE_TRACK_TIMEOUT : BASE_FRAME_TRACK_TIMEOUT))
        .map(track -> track.translate(imageMotion))
        .filter(track -> geometry == null || !isInFreeSpace(track, geometry))
        .limit(MAX_UNMATCHED_TRACK_COUNT)
        .forEach(nextTracks::add);
    tracks = nextTracks;
    return List.copyOf(trackedTargets);
  }

  private static boolean isInFreeSpace(Track track, FrameGeometry geometry) {
    return track.sphere == null
        ? !Double.isNaN(track.backDepth)
            && geometry.isFreeSpace(track.pixel, track.radius, track.backDepth)
        : geometry.isFreeSpace(track.sphere);
  }

  /// Maps observation indices to tracks by greedy matching in order of increasing distance.
  private Map<Integer, Track> matchTracks(
      List<Track> observations, Instant time, @Nullable FrameGeometry geometry) {
    BoxIndex<Integer> boxIndex =
        new BoxIndex<>(
            IntStream.range(0, observations.size()).boxed().toList(),
            i -> getSearchBox(observations.get(i).pixel, observations.get(i)));
    List<Match> candidates = new ArrayList<>();
    for (Track track : tracks) {
      Set<Integer> nearbyIndices =
          new TreeSet<>(
              boxIndex.findOverlapping(getSearchBox(track.translate(imageMotion).pixel, track)));
      if (track.sphere != null && geometry != null) {
        geometry
            .projectPoint(track.sphere.center())
            .ifPresent(pixel ->
                nearbyIndices.addAll(boxIndex.findOverlapping(getSearchBox(pixel, track))));
      }
      for (int i : nearbyIndices) {
        double distance = computeNormalizedDistance(track, observations.get(i), time);
        if (distance < 1) {
          candidates.add(new Match(i, track, distance));
        }
      }
    }
    candidates.sort(Comparator.comparingDouble(Match::distance));
    Map<Integer, Track> matches = new HashMap<>();
    Set<Track> matchedTracks = new HashSet<>();
    for (Match match : candidates) {
      if (!matches.containsKey(match.observationIndex) && matchedTracks.add(match.track)) {
        matches.put(match.observationIndex, match.track);
      }
    }
    return matches;
  }

  private static Box getSearchBox(Point center, Track track) {
    return Box.around(center.x(), center.y(), 2 * track.radius, 2 * track.radius);
  }

  /// The distance divided by the gating distance; below 1 if `track` may match `observation`.
  private double computeNormalizedDistance(Track track, Track observation, Instant time) {
    if (track.sphere != null && observation.sphere != null) {
      return track.isRecent(time, BASE_FRAME_TRACK_TIMEOUT)
          ? track.sphere.center().distanceTo(observation.sphere.center())
              / Math.max(track.sphere.radius(), observation.sphere.radius())
          : 1;
    }
    // False if either depth is NaN.
    boolean depthsDiffer =
        Math.abs(observation.backDepth - track.backDepth) > MAX_DEPTH_CHANGE * track.backDepth;
    return track.isRecent(time, IMAGE_TRACK_TIMEOUT) && !depthsDiffer
        ? track.translate(imageMotion).pixel.distanceTo(observation.pixel)
            / Math.max(track.radius, observation.radius)
        : 1;
  }

  private static double computeMedianShift(
      Map<Integer, Track> matches, List<Track> observations, ToDoubleFunction<Point> coordinate) {
    return Percentiles.computeMedian(
        matches.entrySet().stream()
            .mapToDouble(match ->
                coordinate.applyAsDouble(observations.get(match.getKey()).pixel)
                    - coordinate.applyAsDouble(match.getValue().pixel)));
  }

  private static Track createObservation(
      Target target, Instant time, Picks.Space referenceFrame, @Nullable FrameGeometry geometry) {
    Box box = target.pair().fruitMask().computeBounds();
    Point centroid = target.pair().fruitMask().centroid();
    double radius = Math.max(box.width(), box.height()) / 2;
    FruitGeometry fruitGeometry =
        geometry == null ? null : geometry.getFruitGeometry(target.pair().fruit()).orElse(null);
    if (geometry == null || fruitGeometry == null) {
      return new Track(0, centroid, radius, Double.NaN, null, time);
    }
    Sphere sphere = fruitGeometry.sphere();
    Sphere sphereInBase =
        referenceFrame == Picks.Space.BASE ? sphere.toParentFrame(geometry.getCameraPose()) : null;
    return new Track(
        0, centroid, radius, sphere.center().z() + sphere.radius(), sphereInBase, time);
  }
}
