package org.lotuspick.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.lotuspick.api.vision.Box;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.Thumbnail;
import org.lotuspick.evaluation.Thumbnail.Overlay;
import org.lotuspick.report.Gallery.GalleryImage;
import org.lotuspick.report.Gallery.LegendEntry;
import org.lotuspick.report.Gallery.SvgOverlay;
import org.lotuspick.report.ReportData.VariantResults;

/// Builds galleries and deduplicates their images, so that the page embeds each only once. A
/// variant is represented by its first run.
final class GalleryBuilder {
  /// Brighter than the chart colors, for contrast with leaves and water.
  private static final List<String> CLASS_COLORS =
      List.of(
          "#00b4ff", "#ffd400", "#ff4fd8", "#ff7a00", "#00e5a8", "#a678ff", "#ff3b3b", "#ffffff");

  private static final String TRUE_POSITIVE_COLOR = "#00b4ff";
  private static final String FALSE_NEGATIVE_COLOR = "#ffd400";
  private static final String FALSE_POSITIVE_COLOR = "#ff2fb3";

  /// The size of a view box relative to the bounding box of its overlays.
  private static final double VIEW_BOX_SCALE = 1.3;

  private static final double MIN_VIEW_FRACTION = 0.5;

  /// @param jpeg Base64-encoded
  record EmbeddedImage(int id, int width, int height, String jpeg) {}

  private record Panel(String caption, List<Overlay> overlays) {}

  private final Map<String, EmbeddedImage> imagesByJpeg = new LinkedHashMap<>();

  List<EmbeddedImage> getImages() {
    return List.copyOf(imagesByJpeg.values());
  }

  Gallery buildErrorGallery(VariantResults variant, String testSet, boolean isCollapsed) {
    List<GalleryImage> images = new ArrayList<>();
    for (Thumbnail thumbnail : variant.getFirstAnalysis(testSet).worstImages()) {
      List<Overlay> falseNegatives = filterOverlays(thumbnail.labels(), false);
      List<Overlay> falsePositives = filterOverlays(thumbnail.detections(), false);
      List<SvgOverlay> svgOverlays = new ArrayList<>();
      for (Overlay overlay : filterOverlays(thumbnail.detections(), true)) {
        svgOverlays.add(createBoxOverlay(overlay, TRUE_POSITIVE_COLOR, false, ""));
      }
      for (Overlay overlay : falseNegatives) {
        svgOverlays.add(
            createBoxOverlay(overlay, FALSE_NEGATIVE_COLOR, true, formatMaskPath(overlay)));
      }
      for (Overlay overlay : falsePositives) {
        svgOverlays.add(
            createBoxOverlay(overlay, FALSE_POSITIVE_COLOR, false, formatMaskPath(overlay)));
      }
      List<Overlay> overlays =
          Stream.concat(thumbnail.labels().stream(), thumbnail.detections().stream()).toList();
      String name = PlotBuilder.truncateLabel(thumbnail.name(), 30);
      String caption =
          "%s FP, %s FN: %s".formatted(falsePositives.size(), falseNegatives.size(), name);
      images.add(
          new GalleryImage(
              registerImage(thumbnail), computeViewBox(thumbnail, overlays), caption, svgOverlays));
    }
    return new Gallery(
        "Images with the most errors: " + variant.name(),
        isCollapsed,
        List.of(
            new LegendEntry(TRUE_POSITIVE_COLOR, "true positive"),
            new LegendEntry(FALSE_NEGATIVE_COLOR, "false negative"),
            new LegendEntry(FALSE_POSITIVE_COLOR, "false positive")),
        images);
  }

  /// Returns a gallery for each sample image: the ground truth, then each variant's detections.
  List<Gallery> buildComparisonGalleries(List<VariantResults> variants, String testSet) {
    ErrorAnalysis analysis = variants.getFirst().getFirstAnalysis(testSet);
    Map<String, List<Thumbnail>> samplesByVariant = new LinkedHashMap<>();
    Set<String> classes = new LinkedHashSet<>(analysis.metrics().box().classes().keySet());
    for (VariantResults variant : variants) {
      List<Thumbnail> samples = variant.getFirstAnalysis(testSet).sampleImages();
      samplesByVariant.put(variant.name(), samples);
      samples.forEach(
          sample -> sample.detections().forEach(detection -> classes.add(detection.className())));
    }
    List<Gallery> galleries = new ArrayList<>();
    for (Thumbnail sample : analysis.sampleImages()) {
      int index = galleries.size();
      List<Panel> panels = new ArrayList<>(List.of(new Panel("Ground truth", sample.labels())));
      samplesByVariant.forEach((name, samples) -> {
        // A variant with a different dataset split has different sample images.
        if (index < samples.size() && samples.get(index).name().equals(sample.name())) {
          panels.add(new Panel(name, samples.get(index).detections()));
        }
      });
      galleries.add(buildComparisonGallery(sample, panels, List.copyOf(classes)));
    }
    return galleries;
  }

  private Gallery buildComparisonGallery(
      Thumbnail sample, List<Panel> panels, List<String> classes) {
    List<Overlay> overlays = panels.stream().flatMap(panel -> panel.overlays.stream()).toList();
    String viewBox = computeViewBox(sample, overlays);
    List<GalleryImage> images = new ArrayList<>();
    for (Panel panel : panels) {
      var svgOverlays =
          panel.overlays.stream().map(overlay -> createClassOverlay(overlay, classes));
      images.add(
          new GalleryImage(registerImage(sample), viewBox, panel.caption, svgOverlays.toList()));
    }
    List<LegendEntry> legend =
        classes.stream()
            .filter(name -> overlays.stream().anyMatch(overlay -> overlay.className().equals(name)))
            .map(name -> new LegendEntry(getClassColor(name, classes), name))
            .toList();
    return new Gallery(PlotBuilder.truncateLabel(sample.name(), 40), false, legend, images);
  }

  private static String getClassColor(String className, List<String> classes) {
    return CLASS_COLORS.get(classes.indexOf(className) % CLASS_COLORS.size());
  }

  private static List<Overlay> filterOverlays(List<Overlay> overlays, boolean truePositive) {
    return overlays.stream().filter(overlay -> overlay.truePositive() == truePositive).toList();
  }

  private int registerImage(Thumbnail thumbnail) {
    var image =
        new EmbeddedImage(
            imagesByJpeg.size(), thumbnail.width(), thumbnail.height(), thumbnail.jpeg());
    return imagesByJpeg.computeIfAbsent(image.jpeg, _ -> image).id;
  }

  /// Crops to `overlays` at the aspect ratio of `thumbnail`, so that thin stalks are visible.
  private static String computeViewBox(Thumbnail thumbnail, List<Overlay> overlays) {
    Box image = new Box(0, 0, thumbnail.width(), thumbnail.height());
    Box bounds = overlays.stream().map(Overlay::box).reduce(Box::union).orElse(image);
    double fraction = Math.max(bounds.width() / image.width(), bounds.height() / image.height());
    double viewFraction = Math.clamp(VIEW_BOX_SCALE * fraction, MIN_VIEW_FRACTION, 1);
    double width = viewFraction * image.width();
    double height = viewFraction * image.height();
    double left = Math.clamp(bounds.centre().x() - width / 2, 0, image.width() - width);
    double top = Math.clamp(bounds.centre().y() - height / 2, 0, image.height() - height);
    return String.format(Locale.ROOT, "%.0f %.0f %.0f %.0f", left, top, width, height);
  }

  /// Omits the box if there is a mask, since it would occlude a thin one.
  private static SvgOverlay createClassOverlay(Overlay overlay, List<String> classes) {
    String color = getClassColor(overlay.className(), classes);
    return overlay.runs().isEmpty()
        ? createBoxOverlay(overlay, color, false, "")
        : new SvgOverlay(color, false, "", formatMaskPath(overlay), formatLabel(overlay));
  }

  private static SvgOverlay createBoxOverlay(
      Overlay overlay, String color, boolean isDashed, String maskPath) {
    Box box = overlay.box();
    String boxPath =
        String.format(
            Locale.ROOT, "M%.1f %.1fH%.1fV%.1fH%1$.1fz", box.x1(), box.y1(), box.x2(), box.y2());
    return new SvgOverlay(color, isDashed, boxPath, maskPath, formatLabel(overlay));
  }

  private static String formatLabel(Overlay overlay) {
    return String.format(Locale.ROOT, "%s %.2f", overlay.className(), overlay.score());
  }

  private static String formatMaskPath(Overlay overlay) {
    StringBuilder path = new StringBuilder();
    List<Integer> runs = overlay.runs();
    for (int i = 0; i + 2 < runs.size(); i += 3) {
      int left = runs.get(i + 1);
      path.append('M').append(left).append(' ').append(runs.get(i));
      path.append('H').append(runs.get(i + 2)).append("v1H").append(left).append('z');
    }
    return path.toString();
  }
}
