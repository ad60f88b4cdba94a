package org.lotuspick.report;

import java.util.List;
import java.util.stream.Stream;

/// A section of the report page, with one heading.
///
/// @param note the explanatory paragraph below the heading
record Section(
    String title,
    String note,
    List<ReportTable> tables,
    List<Chart> charts,
    List<Gallery> galleries,
    List<CollapsibleText> textBlocks) {
  /// Preformatted text in a `<details>` element.
  record CollapsibleText(String title, String text) {}

  Section {
    tables = tables.stream().filter(table -> !table.getHeadings().isEmpty()).toList();
    galleries = galleries.stream().filter(gallery -> !gallery.images().isEmpty()).toList();
  }

  static Section of(String title, String note, List<ReportTable> tables, List<Chart> charts) {
    return new Section(title, note, tables, charts, List.of(), List.of());
  }

  static Section ofGalleries(String title, String note, List<Gallery> galleries) {
    return new Section(title, note, List.of(), List.of(), galleries, List.of());
  }

  boolean isEmpty() {
    return Stream.of(tables, charts, galleries, textBlocks).allMatch(List::isEmpty);
  }
}
