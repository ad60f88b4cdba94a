package org.lotuspick.model;

/// The width and height of a network's input, in pixels.
public record InputSize(int width, int height) {}
