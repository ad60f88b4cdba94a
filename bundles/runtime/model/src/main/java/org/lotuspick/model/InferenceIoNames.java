package org.lotuspick.model;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;

/// The names of a model graph's inputs and outputs.
public final class InferenceIoNames {
  /// Input: batch x 3 x height x width, RGB from 0 to 1.
  public static final String IMAGE = "image";

  /// Input: the scalar confidence threshold below which candidates may be omitted.
  public static final String THRESHOLD = "threshold";

  /// Candidates x 4: center and size in input pixels.
  public static final String BOXES = "boxes";

  /// Candidates x classes.
  public static final String SCORES = "scores";

  /// Candidates x prototypes; segmentation models only.
  public static final String COEFFICIENTS = "coefficients";

  /// Batch x prototypes x height x width; segmentation models only.
  public static final String PROTOTYPES = "prototypes";

  /// A constant, in input pixels; only in segmentation models that were trained with boxes expanded
  /// to at least this width and height. Their predicted boxes only crop the masks, and an
  /// instance's box is the bounding box of its mask.
  public static final String MIN_BOX_SIZE = "least-side";

  /// A constant, only in models whose candidates need no NMS.
  public static final String NMS_FREE = "nms-free";

  /// The name prefix of the feature maps that only the losses read.
  public static final String AUXILIARY_PREFIX = "auxiliary/";

  /// The name prefix of the head's last feature maps.
  public static final String RAW_PREFIX = "raw/";

  /// The name prefix of the feature maps at attention sites.
  public static final String SITE_PREFIX = "site/";

  /// The name prefix of each level's anchors, as anchors x 2.
  public static final String ANCHORS_PREFIX = "anchors/";

  private InferenceIoNames() {}

  /// Declares [#IMAGE].
  public static Tensor addImageInput(GraphBuilder graphBuilder) {
    return graphBuilder.addInput(
        IMAGE, ShapeInference.DYNAMIC, 3, ShapeInference.DYNAMIC, ShapeInference.DYNAMIC);
  }

  /// The outputs that hold the network's last feature maps, from which a head decodes.
  public static List<String> listFeatureMapNames(Graph graph) {
    return graph.outputs().keySet().stream()
        .filter(name -> name.startsWith(RAW_PREFIX) || name.equals(PROTOTYPES))
        .toList();
  }

  /// The nodes that the outputs `outputNames` depend on.
  public static BitSet findAncestors(Graph graph, List<String> outputNames) {
    return graph.findUpstreamNodes(outputNames.stream().map(graph::getOutputIndex).toList());
  }

  /// The value of [#MIN_BOX_SIZE], or 0.
  public static double getMinBoxSize(Graph graph) {
    Integer nodeIndex = graph.outputs().get(MIN_BOX_SIZE);
    return nodeIndex != null && graph.nodes().get(nodeIndex).op() instanceof Op.Constant constant
        ? constant.values().getFirst()
        : 0;
  }

  /// The shape of each node for one square image of `imageSize` pixels.
  public static List<List<Integer>> inferShapes(Graph graph, int imageSize) {
    return graph.inferShapes(Map.of(IMAGE, List.of(1, 3, imageSize, imageSize)));
  }
}
