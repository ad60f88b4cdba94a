package org.lotuspick.visualization.internal;

import static org.bytedeco.opencv.global.opencv_imgproc.FILLED;
import static org.bytedeco.opencv.global.opencv_imgproc.FONT_HERSHEY_SIMPLEX;
import static org.bytedeco.opencv.global.opencv_imgproc.LINE_AA;
import static org.bytedeco.opencv.global.opencv_imgproc.circle;
import static org.bytedeco.opencv.global.opencv_imgproc.getTextSize;
import static org.bytedeco.opencv.global.opencv_imgproc.putText;
import static org.bytedeco.opencv.global.opencv_imgproc.rectangle;

import java.awt.image.BufferedImage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Scalar;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.imaging.MatConversions;

/// Draws overlays on a copy of an image. Line widths and text scale with the image size, and are
/// drawn above all masks.
final class OverlayCanvas {
  private static final double MASK_FILL_ALPHA = 0.16;
  private static final int FONT = FONT_HERSHEY_SIMPLEX;

  /// OpenCV's `shift` argument: coordinates are in units of 1/16 pixel.
  private static final int FRACTIONAL_BITS = 4;

  private final Image image;

  /// The width of a thin line in pixels.
  private final double baseStrokeWidth;

  private final List<Consumer<Mat>> shapeOperations = new ArrayList<>();
  private final List<Consumer<Mat>> captionOperations = new ArrayList<>();

  /// The regions that captions should not overlap.
  private final List<Box> occupiedBoxes = new ArrayList<>();

  private final SystemFonts fonts;
  private final double fontScale;

  OverlayCanvas(Image sourceImage, SystemFonts fonts) {
    this.fonts = fonts;
    image = new Image(sourceImage.width(), sourceImage.height(), sourceImage.rgb().clone());
    baseStrokeWidth = Math.max(1, Math.max(sourceImage.width(), sourceImage.height()) / 1000.0);
    fontScale = 0.38 * baseStrokeWidth;
  }

  /// Draws a translucent fill and the contour of `mask`.
  void drawMask(Mask mask, PackedRgb color) {
    int borderWidth = (int) Math.round(baseStrokeWidth);
    byte[] rgb = image.rgb();
    mask.forEachRun((y, x1, x2) -> {
      int endColumn = y >= 0 && y < image.height() ? Math.min(x2, image.width()) : 0;
      for (int x = Math.max(0, x1); x < endColumn; x++) {
        boolean isInterior =
            x - borderWidth >= x1
                && x + borderWidth < x2
                && mask.contains(x, y - borderWidth)
                && mask.contains(x, y + borderWidth);
        double alpha = isInterior ? MASK_FILL_ALPHA : 0.9;
        for (int channel = 0; channel < 3; channel++) {
          int byteIndex = 3 * (y * image.width() + x) + channel;
          double background = (1 - alpha) * Byte.toUnsignedInt(rgb[byteIndex]);
          rgb[byteIndex] = (byte) Math.round(background + alpha * color.getChannel(channel));
        }
      }
    });
  }

  void drawBox(Box box, PackedRgb color) {
    shapeOperations.add(mat -> drawRectangle(mat, box, color, toPixels(1)));
  }

  /// Draws a line with a dark border, so that it is visible on any background.
  void drawLine(Point from, Point to, PackedRgb color) {
    addLine(from, to, PackedRgb.NEAR_BLACK, toPixels(3));
    addLine(from, to, color, toPixels(1));
  }

  private void addLine(Point from, Point to, PackedRgb color, int thickness) {
    shapeOperations.add(mat -> {
      var start = toFixedPoint(from.x(), from.y());
      var end = toFixedPoint(to.x(), to.y());
      opencv_imgproc.line(mat, start, end, color.toScalar(), thickness, LINE_AA, FRACTIONAL_BITS);
    });
  }

  /// Draws a dot with a dark border; `radius` is in multiples of `baseStrokeWidth`.
  void drawDot(Point center, double radius, PackedRgb color) {
    double size = 4 * radius * baseStrokeWidth;
    occupiedBoxes.add(Box.around(center.x(), center.y(), size, size));
    addDisc(center, radius + 1.2, PackedRgb.NEAR_BLACK);
    addDisc(center, radius, color);
  }

  private void addDisc(Point center, double radius, PackedRgb color) {
    int fixedRadius = toPixels(radius * (1 << FRACTIONAL_BITS));
    shapeOperations.add(mat -> {
      var fixedCenter = toFixedPoint(center.x(), center.y());
      circle(mat, fixedCenter, fixedRadius, color.toScalar(), FILLED, LINE_AA, FRACTIONAL_BITS);
    });
  }

  /// Marks `box` as occupied, so that captions avoid it where possible.
  void reserveBox(Box box) {
    occupiedBoxes.add(box);
  }

  /// Draws `textLines` on a dark background, on the side of `objectBox` with the least overlap.
  void drawCaption(Box objectBox, PackedRgb color, List<String> textLines) {
    double lineHeight = 14 * baseStrokeWidth;
    captionOperations.add(mat -> {
      List<TextLine> lines =
          textLines.stream().map(text -> layOutLine(text, (int) lineHeight)).toList();
      int textWidth = lines.stream().mapToInt(TextLine::width).max().orElse(0);
      double height = lines.size() * lineHeight + 4 * baseStrokeWidth;
      Box box = findCaptionBox(objectBox, textWidth + 11 * baseStrokeWidth, height);
      occupiedBoxes.add(box);
      drawRectangle(mat, box, PackedRgb.NEAR_BLACK, FILLED);
      drawRectangle(
          mat,
          new Box(box.x1(), box.y1(), box.x1() + 2 * baseStrokeWidth, box.y2()),
          color,
          FILLED);
      int left = (int) (box.x1() + 7 * baseStrokeWidth);
      for (int i = 0; i < lines.size(); i++) {
        TextLine line = lines.get(i);
        PackedRgb textColor = i == 0 ? color : PackedRgb.WHITE;
        if (line.glyphs != null) {
          int top = (int) (box.y1() + i * lineHeight + 2 * baseStrokeWidth);
          blendText(line.glyphs, textColor, mat, left, top);
        } else {
          int baseline = (int) (box.y1() + (i + 1) * lineHeight - 2 * baseStrokeWidth);
          var origin = new org.bytedeco.opencv.opencv_core.Point(left, baseline);
          Scalar scalar = textColor.toScalar();
          putText(mat, line.ascii, origin, FONT, fontScale, scalar, toPixels(1), LINE_AA, false);
        }
      }
    });
  }

  /// @param glyphs the line in a system font; null if OpenCV draws `ascii` instead
  private record TextLine(String ascii, @Nullable BufferedImage glyphs, int width) {}

  private TextLine layOutLine(String text, int height) {
    String ascii = SystemFonts.toAscii(text);
    BufferedImage glyphs = fonts.renderText(text, height).orElse(null);
    int asciiWidth = getTextSize(ascii, FONT, fontScale, toPixels(1), new int[1]).width();
    return new TextLine(ascii, glyphs, glyphs == null ? asciiWidth : glyphs.getWidth());
  }

  private static void drawRectangle(Mat mat, Box box, PackedRgb color, int thickness) {
    var topLeft = toFixedPoint(box.x1(), box.y1());
    var bottomRight = toFixedPoint(box.x2(), box.y2());
    rectangle(mat, topLeft, bottomRight, color.toScalar(), thickness, LINE_AA, FRACTIONAL_BITS);
  }

  /// Alpha-blends `color` into `target` with `coverage` as the alpha mask, clipped to `target`.
  private static void blendText(
      BufferedImage coverage, PackedRgb color, Mat target, int left, int top) {
    BytePointer pixelData = target.data();
    for (int y = 0; y < Math.min(coverage.getHeight(), target.rows() - top); y++) {
      for (int x = 0; x < Math.min(coverage.getWidth(), target.cols() - left); x++) {
        int alpha = coverage.getRaster().getSample(x, y, 0);
        for (int channel = 0; channel < 3; channel++) {
          long index = 3L * ((long) (top + y) * target.cols() + left + x) + channel;
          int background = pixelData.get(index) & 255;
          pixelData.put(
              index, (byte) (background + (color.getChannel(channel) - background) * alpha / 255));
        }
      }
    }
  }

  Image renderImage() {
    return MatConversions.transformImage(
        image,
        mat -> {
          Stream.concat(shapeOperations.stream(), captionOperations.stream())
              .forEach(operation -> operation.accept(mat));
          return mat;
        });
  }

  private Box findCaptionBox(Box objectBox, double width, double height) {
    Point center = objectBox.centre();
    double offsetX = (objectBox.width() + width) / 2 + 4 * baseStrokeWidth;
    double offsetY = (objectBox.height() + height) / 2 + 4 * baseStrokeWidth;
    int[][] directions = {{0, -1}, {1, 0}, {-1, 0}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}};
    return Stream.of(directions)
        .map(direction -> {
          double x = clampCenter(center.x() + direction[0] * offsetX, width, image.width());
          double y = clampCenter(center.y() + direction[1] * offsetY, height, image.height());
          return Box.around(x, y, width, height);
        })
        .min(
            Comparator.comparingDouble(
                box -> occupiedBoxes.stream().mapToDouble(box::intersection).sum()))
        .orElseThrow();
  }

  private static double clampCenter(double center, double size, int imageSize) {
    return Math.max(size / 2, Math.min(center, imageSize - size / 2));
  }

  private int toPixels(double strokeWidths) {
    return (int) Math.round(strokeWidths * baseStrokeWidth);
  }

  /// OpenCV has pixel centers at integer coordinates.
  private static org.bytedeco.opencv.opencv_core.Point toFixedPoint(double x, double y) {
    return new org.bytedeco.opencv.opencv_core.Point(
        (int) Math.round((x - 0.5) * (1 << FRACTIONAL_BITS)),
        (int) Math.round((y - 0.5) * (1 << FRACTIONAL_BITS)));
  }
}
