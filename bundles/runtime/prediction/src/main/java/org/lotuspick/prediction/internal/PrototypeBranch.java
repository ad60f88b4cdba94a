package org.lotuspick.prediction.internal;

import static org.lotuspick.api.graph.ShapeInference.DYNAMIC;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.LocalBranch;

/// A segmentation model's graph, split where the prototype branch begins. That branch has most of
/// the FLOPs, yet only its pixels inside detected boxes are read, so it runs on small square
/// patches. All patches have the same size, so an engine compiles its kernels once.
///
/// @param trunkGraph from the image to the candidates and [#FEATURES]
/// @param patchGraph from [#FEATURES], [#ROW_INDICES] and [#VALID_MASK] to the prototypes of the
///   [#PATCHES]; see [LocalBranch#applyToTiles]
record PrototypeBranch(Graph trunkGraph, Graph patchGraph, LocalBranch layers) {
  static final String FEATURES = "features";
  static final String ROW_INDICES = "cells";
  static final String VALID_MASK = "inside";
  static final String PATCHES = "patches";

  static PrototypeBranch of(Graph graph) {
    List<String> trunkOutputs =
        new ArrayList<>(
            List.of(
                InferenceIoNames.BOXES, InferenceIoNames.SCORES, InferenceIoNames.COEFFICIENTS));
    BitSet sharedNodes = InferenceIoNames.findAncestors(graph, trunkOutputs);
    trunkOutputs.add(FEATURES);
    int prototypeNodeIndex = graph.getOutputIndex(InferenceIoNames.PROTOTYPES);
    LocalBranch layers = LocalBranch.find(graph, prototypeNodeIndex, sharedNodes::get);
    int paddedSize = layers.getPaddedTileSize();
    Graph combinedGraph =
        graph.rewriteNodes((builder, index, op, inputs) -> {
          Tensor node = builder.apply(op, inputs);
          if (index != prototypeNodeIndex) {
            return node;
          }
          Tensor features = layers.getInput(node);
          builder.addOutput(FEATURES, LocalBranch.toRows(features));
          Tensor rows = builder.addInput(FEATURES, DYNAMIC, features.channels());
          Tensor indices = builder.addInput(ROW_INDICES, DYNAMIC, paddedSize, paddedSize);
          Tensor mask = builder.addInput(VALID_MASK, DYNAMIC, paddedSize, paddedSize);
          builder.addOutput(PATCHES, layers.applyToTiles(node, rows, indices, mask));
          return node;
        });
    return new PrototypeBranch(
        combinedGraph.selectOutputs(trunkOutputs),
        combinedGraph.selectOutputs(List.of(PATCHES)),
        layers);
  }
}
