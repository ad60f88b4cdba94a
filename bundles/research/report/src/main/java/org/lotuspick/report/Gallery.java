package org.lotuspick.report;

import java.util.List;

/// A group of images with overlays on the report page.
///
/// @param collapsed whether the `<details>` element is initially closed
record Gallery(
    String title, boolean collapsed, List<LegendEntry> legend, List<GalleryImage> images) {
  record LegendEntry(String color, String description) {}

  /// @param imageId the ID assigned by [GalleryBuilder]
  /// @param viewBox the visible region, as an SVG `viewBox`
  record GalleryImage(int imageId, String viewBox, String caption, List<SvgOverlay> overlays) {}

  /// A box and a mask, as SVG path data.
  record SvgOverlay(
      String color, boolean dashed, String boxPath, String maskPath, String tooltip) {}
}
