package org.lotuspick.api.graph;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/// Records a [Graph]. Identical ops on identical inputs are deduplicated.
public final class GraphBuilder {
  private final Map<Graph.Node, Tensor> tensorsByNode = new LinkedHashMap<>();
  private final Map<String, Integer> outputs = new LinkedHashMap<>();
  private final Consumer<Tensor> listener;

  /// Creates an empty builder.
  public GraphBuilder() {
    this(_ -> {});
  }

  /// Creates a builder that passes the result of each op to `listener`, on the caller's stack.
  public GraphBuilder(Consumer<Tensor> listener) {
    this.listener = listener;
  }

  /// Applies `op` to `inputs`.
  public Tensor apply(Op op, List<Tensor> inputs) {
    Tensor result =
        tensorsByNode.computeIfAbsent(
            new Graph.Node(op, inputs.stream().map(Tensor::getIndex).toList()),
            _ -> new Tensor(this, tensorsByNode.size(), op, List.copyOf(inputs)));
    listener.accept(result);
    return result;
  }

  /// Applies `op` to `inputs`.
  public Tensor apply(Op op, Tensor... inputs) {
    return apply(op, List.of(inputs));
  }

  /// Declares a graph input; [ShapeInference#DYNAMIC] marks the dynamic dimensions of `shape`.
  public Tensor addInput(String name, Integer... shape) {
    return apply(new Op.Input(name, List.of(shape)));
  }

  /// Adds a scalar constant.
  public Tensor addConstant(double value) {
    return apply(new Op.Constant(List.of(), List.of(value)));
  }

  /// Adds a constant of `shape`, with `values` in row-major order.
  public Tensor addConstant(List<Integer> shape, double... values) {
    return apply(new Op.Constant(shape, Arrays.stream(values).boxed().toList()));
  }

  /// Declares `value` as the output `name`.
  public void addOutput(String name, Tensor value) {
    outputs.put(name, value.getIndex());
  }

  /// Builds the graph of the nodes that the declared outputs depend on.
  public Graph build() {
    return new Graph(List.copyOf(tensorsByNode.keySet()), outputs).pruneUnusedNodes();
  }
}
