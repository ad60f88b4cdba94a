package org.lotuspick.robust.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;

/// The axis of a stalk in the image, from end to end and across occluded gaps.
///
/// @param width of the stalk, in pixels
record Centerline(Mask mask, List<Node> nodes, double width) {
  /// A component shorter than this many stalk widths has no direction, and is treated as a point.
  private static final double MIN_LENGTH_WIDTHS = 2;

  /// A component with less than this fraction of the largest one's area is noise.
  private static final double MIN_AREA_RATIO = 0.01;

  private static final int MAX_COMPONENT_COUNT = 32;

  /// A visible point on the centerline.
  ///
  /// @param arcLength the distance along the centerline from its start, in pixels
  /// @param endDistance the distance to the nearer end of its connected component, in pixels
  record Node(Point position, double arcLength, double endDistance) {}

  static Centerline of(Mask mask) {
    List<ConnectedComponent> components =
        ConnectedComponent.findAll(mask).stream()
            .sorted(Comparator.comparingDouble(ConnectedComponent::area).reversed())
            .limit(MAX_COMPONENT_COUNT)
            .toList();
    ConnectedComponent largestComponent = components.getFirst();
    List<List<Node>> remainingSegments = new ArrayList<>();
    for (ConnectedComponent component : components) {
      if (component.area() >= MIN_AREA_RATIO * largestComponent.area()) {
        remainingSegments.add(createNodes(component, largestComponent.thickness()));
      }
    }
    List<Node> firstSegment = remainingSegments.removeFirst();
    double width =
        firstSegment.size() == 1
            ? largestComponent.thickness()
            : largestComponent.area() / (firstSegment.getLast().arcLength + 1);
    Centerline centerline = new Centerline(mask, firstSegment, width);
    while (!remainingSegments.isEmpty()) {

      List<Node> nearestSegment =
          Collections.min(remainingSegments, Comparator.comparingDouble(centerline::computeGapTo));
      remainingSegments.remove(nearestSegment);
      centerline = centerline.joinSegment(nearestSegment);
    }
    return centerline;
  }

  /// Returns this centerline, oriented to start at the end that is nearer to `fruit`.
  Centerline orientFrom(FruitFeatures fruit) {
    return startsAt(fruit) ? this : reverse();
  }

  boolean startsAt(FruitFeatures fruit) {
    return fruit.computeEndpointCost(getStart())
        <= fruit.computeEndpointCost(nodes.getLast().position);
  }

  Centerline reverse() {
    return new Centerline(mask, withArcLengths(nodes.reversed()), width);
  }

  Point getStart() {
    return nodes.getFirst().position;
  }

  double getLength() {
    return nodes.getLast().arcLength;
  }

  Node findNearestNode(Point point) {
    return Collections.min(
        nodes, Comparator.comparingDouble(node -> node.position.distanceTo(point)));
  }

  /// The unit tangent at `arcLength`, pointing toward the start; empty if the centerline is too
  /// short.
  Optional<UnitVector2> getDirection(double arcLength) {
    // Excludes the last half width, where the centerline deviates to an oblique end's vertex.
    double margin = Math.min(width / 2, getLength() / 4);
    double windowLength = Math.min(Math.max(5 * width, 16), getLength() - 2 * margin);
    double startArcLength =
        Math.max(
            margin, Math.min(arcLength - windowLength / 2, getLength() - margin - windowLength));
    return windowLength < Math.max(1, width / 2)
        ? Optional.empty()
        : UnitVector2.fromPoints(
            interpolatePoint(startArcLength + windowLength), interpolatePoint(startArcLength));
  }

  private Point interpolatePoint(double arcLength) {
    int i = 1;
    for (int upperIndex = nodes.size() - 1; i < upperIndex; ) {
      int middleIndex = (i + upperIndex) >>> 1;
      if (nodes.get(middleIndex).arcLength < arcLength) {
        i = middleIndex + 1;
      } else {
        upperIndex = middleIndex;
      }
    }
    Node a = nodes.get(i - 1);
    Node b = nodes.get(i);
    double fraction =
        b.arcLength > a.arcLength ? (arcLength - a.arcLength) / (b.arcLength - a.arcLength) : 0;
    return new Point(
        a.position.x() + fraction * (b.position.x() - a.position.x()),
        a.position.y() + fraction * (b.position.y() - a.position.y()));
  }

  private double computeGapTo(List<Node> segment) {
    return Math.min(
        computeEndpointGap(getStart(), segment),
        computeEndpointGap(nodes.getLast().position, segment));
  }

  private static double computeEndpointGap(Point endpoint, List<Node> segment) {
    return Math.min(
        endpoint.distanceTo(segment.getFirst().position),
        endpoint.distanceTo(segment.getLast().position));
  }

  /// Attaches `segment` to the nearer end, unless its lateral offset is too large: predicted masks
  /// often include a fragment of an adjacent stalk that crosses the bounding box.
  private Centerline joinSegment(List<Node> segment) {
    Centerline centerline =
        computeEndpointGap(getStart(), segment)
                <= computeEndpointGap(nodes.getLast().position, segment)
            ? this
            : reverse();
    Point endpoint = centerline.getStart();
    List<Node> orientedSegment =
        endpoint.distanceTo(segment.getLast().position)
                <= endpoint.distanceTo(segment.getFirst().position)
            ? segment
            : segment.reversed();
    Point segmentEndpoint = orientedSegment.getLast().position;
    double maxOffset = 1.5 * width + 0.6 * endpoint.distanceTo(segmentEndpoint);
    UnitVector2 tangent = centerline.getDirection(0).orElse(null);
    if (tangent != null && tangent.computeRayDistance(endpoint, segmentEndpoint) > maxOffset) {
      return this;
    }
    List<Node> joinedNodes =
        Stream.concat(orientedSegment.stream(), centerline.nodes.stream()).toList();
    return new Centerline(mask, withArcLengths(joinedNodes), width);
  }

  private static List<Node> createNodes(ConnectedComponent component, double stalkWidth) {
    List<Point> sliceCenters = component.sliceCenters();
    double length = component.area() / component.thickness();
    if (length < MIN_LENGTH_WIDTHS * stalkWidth) {
      Point center = sliceCenters.get(sliceCenters.size() / 2);
      return List.of(new Node(center, 0, Math.min(length, component.thickness()) / 2));
    }
    double spacing = length / sliceCenters.size();
    int smoothingRadius = Math.max(2, (int) (component.thickness() / spacing / 2));
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < sliceCenters.size(); i++) {
      int endDistance = Math.min(i, sliceCenters.size() - 1 - i);
      int windowRadius = Math.min(smoothingRadius, endDistance);
      Point center = computeMean(sliceCenters.subList(i - windowRadius, i + windowRadius + 1));
      nodes.add(new Node(center, 0, endDistance * spacing));
    }
    return withArcLengths(nodes);
  }

  private static Point computeMean(List<Point> points) {
    double x = 0;
    double y = 0;
    for (Point point : points) {
      x += point.x();
      y += point.y();
    }
    return new Point(x / points.size(), y / points.size());
  }

  private static List<Node> withArcLengths(List<Node> nodes) {
    List<Node> updatedNodes = new ArrayList<>();
    double arcLength = 0;
    Point previousPosition = nodes.getFirst().position;
    for (Node node : nodes) {
      arcLength += previousPosition.distanceTo(node.position);
      previousPosition = node.position;
      updatedNodes.add(new Node(node.position, arcLength, node.endDistance));
    }
    return updatedNodes;
  }
}
