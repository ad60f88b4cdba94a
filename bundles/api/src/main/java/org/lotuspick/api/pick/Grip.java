package org.lotuspick.api.pick;

import org.lotuspick.api.vision.Point;

/// The grasp of a fruit-stalk pair, in image coordinates.
///
/// @param pickingPoint the grasp point, where the gripper closes on the stalk
/// @param keyPoint the center of the fruit
/// @param heading a point offset from the grasp point along the stalk, toward the fruit
public record Grip(Point pickingPoint, Point keyPoint, Point heading) {}
