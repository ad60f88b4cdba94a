package org.lotuspick.api.vision;

import org.jspecify.annotations.Nullable;

/// A detected object, in its image's pixel coordinates.
///
/// @param score the confidence, from 0 to 1
/// @param mask null for a box-only detection; it may be empty
public record Instance(String className, double score, Box box, @Nullable Mask mask) {}
