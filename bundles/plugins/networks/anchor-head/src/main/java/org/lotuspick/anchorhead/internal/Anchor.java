package org.lotuspick.anchorhead.internal;

/// An anchor box's size, in input pixels.
record Anchor(double width, double height) {}
