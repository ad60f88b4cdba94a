package org.lotuspick.report;

import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/// Renders the `page.html` template, which escapes all text except the SVG of the charts.
final class HtmlRenderer {
  private record PageView(
      ReportData report,
      List<SectionView> sections,
      List<GalleryBuilder.EmbeddedImage> embeddedImages,
      String signature) {}

  private record SectionView(Section section, List<TableView> tables) {}

  private record TableView(
      String name, String caption, List<CellView> headings, List<RowView> rows) {}

  /// @param startsGroup whether it is the first of consecutive rows with the same first cell
  private record RowView(boolean startsGroup, List<CellView> cellViews) {}

  /// @param padded whether it is padded to align with cells that have a standard deviation
  private record CellView(String text, String standardDeviation, boolean numeric, boolean padded) {}

  private HtmlRenderer() {}

  static String render(
      ReportData reportData,
      List<Section> sections,
      GalleryBuilder galleryBuilder,
      String signature) {
    List<SectionView> sectionViews =
        sections.stream().map(HtmlRenderer::createSectionView).toList();
    return Mustache.compiler()
        .emptyStringIsFalse(true)
        .compile(readTemplate())
        .execute(new PageView(reportData, sectionViews, galleryBuilder.getImages(), signature));
  }

  /// Whether `html` starts with the template's prefix before `<title>`.
  static boolean matchesTemplate(String html) {
    String template = readTemplate();
    return html.startsWith(template.substring(0, template.indexOf("<title>")));
  }

  private static String readTemplate() {
    try (InputStream in = requireNonNull(HtmlRenderer.class.getResourceAsStream("page.html"))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static SectionView createSectionView(Section section) {
    return new SectionView(
        section, section.tables().stream().map(HtmlRenderer::createTableView).toList());
  }

  private static TableView createTableView(ReportTable table) {
    List<CellView> headings =
        table.getHeadings().stream()
            .map(heading -> new CellView(heading, "", table.isNumeric(heading), false))
            .toList();
    List<List<TableCell>> cells = table.getCells();
    boolean hasGroups = cells.stream().map(List::getFirst).distinct().count() < cells.size();
    List<Boolean> columnHasDeviation =
        table.getHeadings().stream().map(table::hasStandardDeviation).toList();
    List<RowView> rows = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      List<CellView> cellViews = new ArrayList<>();
      for (TableCell cell : cells.get(i)) {
        cellViews.add(createCellView(cell, columnHasDeviation.get(cellViews.size())));
      }
      boolean startsGroup = i == 0 || !cells.get(i).getFirst().equals(cells.get(i - 1).getFirst());
      if (!startsGroup) {
        cellViews.set(0, createCellView(TableCell.EMPTY, false));
      }
      rows.add(new RowView(hasGroups && startsGroup, cellViews));
    }
    return new TableView(table.getName(), table.getCaption(), headings, rows);
  }

  private static CellView createCellView(TableCell cell, boolean columnHasDeviation) {
    boolean padded = columnHasDeviation && cell.isNumeric() && cell.deviation() == null;
    return new CellView(cell.text(), cell.deviationText(), cell.isNumeric(), padded);
  }
}
