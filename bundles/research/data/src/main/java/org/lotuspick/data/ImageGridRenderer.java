package org.lotuspick.data;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.pick.ResultVisualizer;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Warps;

/// Renders a grid of images with their labels, to check that the labels align with the objects.
public record ImageGridRenderer(ResultVisualizer visualizer, List<String> classNames) {
  private static final int COLUMN_COUNT = 4;
  private static final int IMAGE_COUNT = 16;
  private static final int CELL_SIZE = 480;
  private static final int GAP_PIXELS = 6;
  private static final int BACKGROUND_GRAY = 24;

  /// Renders evenly spaced `examples`, each titled with its file name.
  public Image renderExamples(List<Example> examples) {
    int imageCount = Math.min(IMAGE_COUNT, examples.size());
    return composeGrid(
        imageCount,
        i -> renderExample(examples.get((int) ((i + 0.5) * examples.size() / imageCount))));
  }

  /// Renders a batch of augmented training samples.
  public Image renderBatch(SampleLoader loader) {
    long sampleCount = loader.getSampleCount();
    return composeGrid(
        IMAGE_COUNT,
        i -> renderSample(loader.loadSample((int) (i * sampleCount / IMAGE_COUNT), i, 0)));
  }

  private Image renderSample(Sample sample) {
    Image thumbnail = Warps.resize(sample.image(), CELL_SIZE, CELL_SIZE);
    return drawLabels(
        thumbnail, sample.image().width(), sample.image().height(), sample.labels(), "");
  }

  private Image renderExample(Example example) {
    Image thumbnail =
        ImageCodec.read(example.image(), size -> size.scaleToFit(CELL_SIZE, CELL_SIZE));
    String title = String.valueOf(example.image().getFileName());
    return drawLabels(thumbnail, example.width(), example.height(), example.marks(), title);
  }

  private Image drawLabels(Image image, int width, int height, List<Label> labels, String title) {
    Affine scale = Affine.scale((double) image.width() / width, (double) image.height() / height);
    return visualizer.drawLabels(
        image, labels.stream().map(label -> label.transform(scale)).toList(), classNames, title);
  }

  private static Image composeGrid(int cellCount, IntFunction<Image> cellRenderer) {
    List<Image> cells = IntStream.range(0, cellCount).mapToObj(cellRenderer).toList();
    int cellWidth = cells.stream().mapToInt(Image::width).max().orElseThrow() + GAP_PIXELS;
    int cellHeight = cells.stream().mapToInt(Image::height).max().orElseThrow() + GAP_PIXELS;
    int columnCount = Math.min(COLUMN_COUNT, cells.size());
    int width = GAP_PIXELS + columnCount * cellWidth;
    int height = GAP_PIXELS + Math.ceilDiv(cellCount, columnCount) * cellHeight;
    Image gridImage = Image.filled(width, height, BACKGROUND_GRAY);
    for (int i = 0; i < cellCount; i++) {
      int left = GAP_PIXELS + i % columnCount * cellWidth;
      Warps.paste(cells.get(i), gridImage, left, GAP_PIXELS + i / columnCount * cellHeight);
    }
    return gridImage;
  }
}
