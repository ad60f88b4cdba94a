package org.lotuspick.commands.internal;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.TextTable;
import org.lotuspick.support.pick.TargetJson;

/// One frame's targets, as a command's result.
public record FrameTargetsReport(Picks picks) implements Printable {
  @JsonValue
  public Map<String, @Nullable Object> toJson() {
    return TargetJson.of(picks);
  }

  @Override
  public String text() {
    int targetCount = picks.targets().size();
    List<String> unpairedClasses = picks.unpaired().stream().map(Instance::className).toList();
    String heading =
        "%s: %s target%s".formatted(picks.source(), targetCount, targetCount == 1 ? "" : "s")
            + (unpairedClasses.isEmpty()
                ? ""
                : "; unpaired: " + String.join(", ", unpairedClasses));
    TextTable table =
        new TextTable(
            "id",
            "class",
            "score",
            "picking point",
            "key point",
            picks.space() == Picks.Space.BASE ? "position in base (m)" : "position (m)",
            "fruit center (m)",
            "reason");
    for (Target target : picks.targets()) {
      table.addRow(
          target.id(),
          target.getClassName(),
          String.format(Locale.ROOT, "%.2f", target.computeConfidence()),
          formatPixelPoint(target.grip().pickingPoint()),
          formatPixelPoint(target.grip().keyPoint()),
          formatPosition(target.placement()),
          formatCenter(target.pair().fruit()),
          Objects.toString(target.reason(), ""));
    }
    for (var entry : picks.unpairedReasons().entrySet()) {
      Instance fruit = entry.getKey();
      Mask mask = fruit.mask();
      String score = String.format(Locale.ROOT, "%.2f", fruit.score());
      String keyPoint =
          formatPixelPoint(mask == null || mask.isEmpty() ? fruit.box().centre() : mask.centroid());
      table.addRow(
          "-",
          fruit.className(),
          score,
          "-",
          keyPoint,
          "none",
          formatCenter(fruit),
          entry.getValue());
    }
    return targetCount == 0 && picks.unpairedReasons().isEmpty()
        ? heading
        : heading + "\n" + table.toString().indent(2).stripTrailing();
  }

  private static String formatPixelPoint(Point point) {
    return String.format(Locale.ROOT, "%4.0f %4.0f", point.x(), point.y());
  }

  private String formatCenter(Instance fruit) {
    Sphere sphere = picks.spheres().get(fruit);
    return sphere == null ? "none" : formatVector(sphere.center());
  }

  private static String formatVector(Vector3 vector) {
    return String.format(Locale.ROOT, "%6.3f %6.3f %6.3f", vector.x(), vector.y(), vector.z());
  }

  private static String formatPosition(@Nullable GraspPose graspPose) {
    return graspPose == null
        ? "none"
        : formatVector(graspPose.position()) + (graspPose.inferred() ? " inferred" : "");
  }
}
