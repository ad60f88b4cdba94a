package org.lotuspick.localization;

import java.util.Objects;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;

/// The camera is eye-in-hand and the flange pose is unknown for one frame. Later frames may still
/// have a pose.
public final class UnknownPoseException extends BadInputException {
  private static final long serialVersionUID = 1;

  public UnknownPoseException(Frame frame) {
    super(
        "%s: the arm's pose at the time of capture (%s) is unknown"
            .formatted(frame.name(), Objects.toString(frame.time(), "not recorded")));
  }
}
