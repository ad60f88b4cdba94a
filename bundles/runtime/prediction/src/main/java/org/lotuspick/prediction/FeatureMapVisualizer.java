package org.lotuspick.prediction;

import static org.bytedeco.opencv.global.opencv_core.addWeighted;
import static org.bytedeco.opencv.global.opencv_imgproc.COLORMAP_TURBO;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_BGR2RGB;
import static org.bytedeco.opencv.global.opencv_imgproc.applyColorMap;
import static org.bytedeco.opencv.global.opencv_imgproc.cvtColor;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.Letterbox;
import org.lotuspick.imaging.MatConversions;
import org.lotuspick.imaging.Warps;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;

/// Renders a network's activations: the channel mean at a site, from blue for its minimum to red
/// for its maximum, blended over the source image.
public final class FeatureMapVisualizer {
  private FeatureMapVisualizer() {}

  /// Returns an overlay image for each of `sites`.
  public static Map<String, Image> renderHeatmaps(
      Engine engine, Model model, Image sourceImage, List<String> sites) {
    List<String> availableSites =
        model.graph().outputs().keySet().stream()
            .filter(name -> name.startsWith(InferenceIoNames.SITE_PREFIX))
            .map(name -> name.substring(InferenceIoNames.SITE_PREFIX.length()))
            .toList();
    for (String site : sites) {
      if (!availableSites.contains(site)) {
        throw BadInputException.unknown("site", site, availableSites);
      }
    }
    List<String> outputNames = sites.stream().map(InferenceIoNames.SITE_PREFIX::concat).toList();
    Graph graph = model.graph().selectOutputs(outputNames);
    Letterbox letterbox =
        Letterbox.fitToStride(sourceImage, model.metadata().size(), model.metadata().stride());
    Image inputImage = letterbox.apply(sourceImage);
    var inputs = Map.of(InferenceIoNames.IMAGE, new InputValue.ImageBatch(List.of(inputImage)));
    Map<String, Image> overlays = new LinkedHashMap<>();
    try (EngineSession session = engine.open(Precision.FP32)) {
      model.weights().forEach(session::writeVariable);
      try (var outputs =
          session.compileGraph(graph, EngineSession.ExecutionMode.INFER).run(inputs)) {
        for (String site : sites) {
          Image heatmap = toGrayscale(outputs.readOutput(InferenceIoNames.SITE_PREFIX + site));
          heatmap = Warps.resize(heatmap, inputImage.width(), inputImage.height());
          overlays.put(
              site, blendHeatmap(sourceImage, toSourcePixels(heatmap, letterbox, sourceImage)));
        }
      }
    }
    return overlays;
  }

  private static Image toSourcePixels(Image heatmap, Letterbox letterbox, Image sourceImage) {
    Box contentBox = letterbox.toCanvas(new Box(0, 0, sourceImage.width(), sourceImage.height()));
    int width = (int) Math.round(contentBox.width());
    int height = (int) Math.round(contentBox.height());
    Image content =
        Warps.placeOnCanvas(
            heatmap, -letterbox.getPaddingLeft(), -letterbox.getPaddingTop(), width, height);
    return Warps.resize(content, sourceImage.width(), sourceImage.height());
  }

  private static Image toGrayscale(HostTensor featureMap) {
    int pixelCount = featureMap.shape().get(2) * featureMap.shape().get(3);
    double[] channelSums = new double[pixelCount];
    for (int i = 0; i < featureMap.values().length; i++) {
      channelSums[i % pixelCount] += featureMap.values()[i];
    }
    var range = Arrays.stream(channelSums).summaryStatistics();
    double span = Math.max(range.getMax() - range.getMin(), Double.MIN_NORMAL);
    Image image = Image.filled(featureMap.shape().get(3), featureMap.shape().get(2), 0);
    for (int i = 0; i < image.rgb().length; i++) {
      image.rgb()[i] = (byte) Math.round(255 * (channelSums[i / 3] - range.getMin()) / span);
    }
    return image;
  }

  private static Image blendHeatmap(Image sourceImage, Image heatmap) {
    return MatConversions.transformImage(
        heatmap,
        grayscale -> {
          Mat colors = new Mat();
          applyColorMap(grayscale, colors, COLORMAP_TURBO);
          cvtColor(colors, colors, COLOR_BGR2RGB);
          addWeighted(colors, 0.55, MatConversions.toMat(sourceImage), 0.45, 0, colors);
          return colors;
        });
  }
}
