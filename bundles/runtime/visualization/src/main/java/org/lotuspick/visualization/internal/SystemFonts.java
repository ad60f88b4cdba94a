package org.lotuspick.visualization.internal;

import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.GraphicsEnvironment;
import java.awt.RenderingHints;
import java.awt.font.FontRenderContext;
import java.awt.image.BufferedImage;
import java.text.Normalizer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// Renders non-ASCII text, which OpenCV cannot. The fonts are loaded lazily.
final class SystemFonts {
  private final Supplier<List<Font>> fontLoader;
  private List<Font> fonts = List.of();
  private boolean isLoaded;

  SystemFonts(Supplier<List<Font>> fontLoader) {
    this.fontLoader = fontLoader;
  }

  /// The installed fonts, the default sans-serif one first; none on a system without font support.
  static List<Font> loadInstalledFonts() {
    // Nothing here opens a window, and a stale DISPLAY must not matter.
    System.setProperty("java.awt.headless", "true");
    try {
      Font[] installedFonts = GraphicsEnvironment.getLocalGraphicsEnvironment().getAllFonts();
      return Stream.concat(
              Stream.of(new Font(Font.SANS_SERIF, Font.PLAIN, 1)), Stream.of(installedFonts))
          .toList();
    } catch (RuntimeException | LinkageError | InternalError _) {
      return List.of();
    }
  }

  /// The text for OpenCV: accents are removed, and other scripts become question marks.
  static String toAscii(String text) {
    return removeAccents(text).replaceAll("[^ -~]", "?");
  }

  /// Whether every character of `text` can be rendered, by a font or by OpenCV.
  boolean canRender(String text) {
    return isAscii(removeAccents(text)) || findFont(text).isPresent();
  }

  /// Renders `text` in white on black; empty if it is ASCII or no font has its glyphs.
  Optional<BufferedImage> renderText(String text, int height) {
    return findFont(text).map(font -> renderText(text, font.deriveFont(0.85f * height), height));
  }

  private static BufferedImage renderText(String text, Font font, int height) {
    double width = font.getStringBounds(text, new FontRenderContext(null, true, false)).getWidth();
    var image = new BufferedImage((int) width + 1, height, BufferedImage.TYPE_BYTE_GRAY);
    Graphics2D graphics = image.createGraphics();
    graphics.setRenderingHint(
        RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
    graphics.setFont(font);
    graphics.drawString(text, 0, Math.round(0.8f * height));
    graphics.dispose();
    return image;
  }

  private synchronized Optional<Font> findFont(String text) {
    if (isAscii(text)) {
      return Optional.empty();
    }
    if (!isLoaded) {
      fonts = fontLoader.get();
      isLoaded = true;
    }
    return fonts.stream().filter(font -> font.canDisplayUpTo(text) < 0).findFirst();
  }

  private static boolean isAscii(String text) {
    return text.chars().allMatch(character -> character < 128);
  }

  private static String removeAccents(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKD).replaceAll("\\p{M}", "");
  }
}
