package org.lotuspick.recipe.internal;

import org.lotuspick.api.BadInputException;

/// A part applied an op to incompatible tensors, or returned a tensor of the wrong shape.
final class ShapeException extends BadInputException {
  private static final long serialVersionUID = 1;

  ShapeException(String message) {
    super(message);
  }

  ShapeException(String message, Throwable cause) {
    super(message, cause);
  }
}
