package org.lotuspick.visualization.internal;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.osgi.service.component.annotations.Component;

/// Instances are colored by class. A target's fruit and stalk share a color derived from its track
/// ID, and unpaired instances are gray.
@Component
public final class ImageVisualizer implements ResultVisualizer {
  private final SystemFonts fonts;

  public ImageVisualizer() {
    this(new SystemFonts(SystemFonts::loadInstalledFonts));
  }

  ImageVisualizer(SystemFonts fonts) {
    this.fonts = fonts;
  }

  @Override
  public Image drawInstances(Image image, List<Instance> instances) {
    return drawInstances(
        image, instances, instances.stream().map(Instance::className).distinct().sorted().toList());
  }

  @Override
  public Image drawInstances(Image image, List<Instance> instances, List<String> classNames) {
    OverlayCanvas canvas = new OverlayCanvas(image, fonts);
    for (Instance instance : instances) {
      int classIndex = classNames.indexOf(instance.className());
      PackedRgb color = PackedRgb.fromPaletteIndex(classIndex);
      drawInstance(canvas, instance, color);
      canvas.drawBox(instance.box(), color);
      String name = getDisplayName(instance.className(), classIndex);
      String caption = String.format(Locale.ROOT, "%s %.2f", name, instance.score());
      canvas.drawCaption(instance.box(), color, List.of(caption));
    }
    return canvas.renderImage();
  }

  @Override
  public Image drawLabels(Image image, List<Label> labels, List<String> classNames, String title) {
    OverlayCanvas canvas = new OverlayCanvas(image, fonts);
    if (!title.isEmpty()) {
      canvas.drawCaption(new Box(0, 0, 0, 0), PackedRgb.WHITE, List.of(title));
    }
    Set<String> captionedNames = new HashSet<>();
    for (Label label : labels) {
      boolean isObject = label.kind() == Label.Kind.OBJECT;
      PackedRgb color = isObject ? PackedRgb.fromPaletteIndex(label.classIndex()) : PackedRgb.GRAY;
      canvas.reserveBox(label.box());
      if (label.region() == null) {
        canvas.drawBox(label.box(), color);
      } else {
        canvas.drawMask(label.region().toMask(image.width(), image.height()), color);
      }
      String displayName =
          isObject
              ? getDisplayName(classNames.get(label.classIndex()), label.classIndex())
              : label.kind().name().toLowerCase(Locale.ROOT);
      if (captionedNames.add(displayName)) {
        canvas.drawCaption(label.box(), color, List.of(displayName));
      }
    }
    return canvas.renderImage();
  }

  @Override
  public Image drawPicks(Image image, Picks picks) {
    OverlayCanvas canvas = new OverlayCanvas(image, fonts);
    picks.unpaired().forEach(instance -> drawInstance(canvas, instance, PackedRgb.GRAY));
    for (Target target : picks.targets()) {
      PackedRgb color = PackedRgb.fromPaletteIndex(target.id() - 1);
      Grip grip = target.grip();
      drawInstance(canvas, target.pair().fruit(), color);
      drawInstance(canvas, target.pair().stalk(), color);
      canvas.drawLine(grip.pickingPoint(), grip.keyPoint(), PackedRgb.WHITE);
      canvas.drawDot(grip.keyPoint(), 2.5, PackedRgb.WHITE);
      canvas.drawDot(grip.pickingPoint(), 4, color);
      canvas.drawCaption(target.pair().fruit().box(), color, formatCaption(target));
    }
    return canvas.renderImage();
  }

  private static void drawInstance(OverlayCanvas canvas, Instance instance, PackedRgb color) {
    canvas.reserveBox(instance.box());
    if (instance.mask() != null) {
      canvas.drawMask(instance.mask(), color);
    }
  }

  private String getDisplayName(String className, int classIndex) {
    return fonts.canRender(className) ? className : "class " + classIndex;
  }

  private List<String> formatCaption(Target target) {
    String className = fonts.canRender(target.getClassName()) ? target.getClassName() : "fruit";
    String title =
        String.format(
            Locale.ROOT, "#%d %s %.2f", target.id(), className, target.computeConfidence());
    GraspPose graspPose = target.placement();
    if (graspPose == null) {
      return List.of(title);
    }
    Vector3 position = graspPose.position();
    return List.of(
        graspPose.inferred() ? title + " inferred" : title,
        String.format(Locale.ROOT, "%.3f %.3f %.3f m", position.x(), position.y(), position.z()));
  }
}
