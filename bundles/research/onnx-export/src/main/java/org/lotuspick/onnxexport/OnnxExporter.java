package org.lotuspick.onnxexport;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.osgi.annotation.versioning.ProviderType;

/// Exports models and graphs as ONNX files.
@ProviderType
public interface OnnxExporter {
  /// The arrangement of a model's outputs and metadata.
  enum Layout {
    /// Separate outputs for boxes, scores, coefficients and prototypes.
    LOTUS,
    /// The outputs of Ultralytics' detection and segmentation exports.
    ULTRALYTICS;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /// Exports a model's network and decoding, up to but excluding NMS.
  ///
  /// @param staticSize the input size, at batch size 1; null for dynamic image and batch sizes
  /// @param usesFp16 whether the convolutions compute in fp16; inputs and outputs are always fp32
  byte[] exportModel(Model model, @Nullable InputSize staticSize, Layout layout, boolean usesFp16);

  /// Exports any graph that computes no gradient.
  byte[] exportGraph(
      String name, Graph graph, Map<String, HostTensor> variables, Map<String, Object> metadata);
}
