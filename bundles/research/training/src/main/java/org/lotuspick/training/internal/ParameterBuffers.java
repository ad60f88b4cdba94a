package org.lotuspick.training.internal;

import static java.util.Objects.requireNonNull;

import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.recipe.OptimizerIoNames;

/// The variables of an optimizer graph, concatenated into a few flat buffers: the parameters, the
/// network's other variables, the EMA, and each optimizer state. Files store the variables
/// separately.
final class ParameterBuffers {
  /// The buffer and element offset at which a variable is stored.
  record BufferLocation(Op.Variable buffer, int offset) {}

  private final Map<Op.Variable, List<Op.Variable>> variablesByBuffer = new LinkedHashMap<>();
  private final Map<String, BufferLocation> locations = new HashMap<>();
  private final Map<String, Integer> ranks = new HashMap<>();

  ParameterBuffers(Graph optimizerGraph) {
    Map<String, List<String>> prefixesByParameter =
        optimizerGraph.listVariables().stream()
            .map(Op.Variable::name)
            .collect(
                Collectors.groupingBy(
                    OptimizerIoNames::getParameterName,
                    Collectors.mapping(ParameterBuffers::getPrefix, Collectors.toList())));
    // Variables that an optimizer treats identically are adjacent, so that a group is one slice.
    optimizerGraph.listVariables().stream()
        .filter(variable -> getPrefix(variable.name()).isEmpty())
        .sorted(
            Comparator.comparing((Op.Variable variable) ->
                    String.valueOf(prefixesByParameter.get(variable.name())))
                .thenComparing(Op.Variable::kind)
                .thenComparing(variable -> variable.shape().toString()))
        .forEach(variable -> ranks.put(variable.name(), ranks.size()));
    Function<Op.Variable, String> getBufferName =
        variable ->
            "flat/"
                + getPrefix(variable.name())
                + (optimizerGraph.outputs().containsKey(variable.name()) ? "updated" : "other");
    optimizerGraph.listVariables().stream()
        .sorted(Comparator.comparingInt(this::getRank))
        .collect(Collectors.groupingBy(getBufferName, LinkedHashMap::new, Collectors.toList()))
        .forEach(this::addBuffer);
  }

  /// The buffers, each with its variables in order.
  Map<Op.Variable, List<Op.Variable>> getVariablesByBuffer() {
    return variablesByBuffer;
  }

  BufferLocation getLocation(Op.Variable variable) {
    return requireNonNull(locations.get(variable.name()));
  }

  /// The sort index of the network variable that `variable` belongs to. All buffers use this order.
  int getRank(Op.Variable variable) {
    return ranks.getOrDefault(OptimizerIoNames.getParameterName(variable.name()), ranks.size());
  }

  /// A graph that reads its variables from the buffers.
  Graph rewriteGraph(Graph graph) {
    return graph.rewriteNodes((builder, _, op, inputs) -> {
      if (!(op instanceof Op.Variable variable)) {
        return builder.apply(op, inputs);
      }
      BufferLocation location = getLocation(variable);
      return reshapeIfNeeded(
          builder
              .apply(location.buffer)
              .slice(0, location.offset, location.offset + countElements(variable.shape())),
          variable.shape());
    });
  }

  /// The value of each buffer, by name.
  Map<String, HostTensor> packValues(Function<Op.Variable, HostTensor> valueLookup) {
    Map<String, HostTensor> bufferValues = new LinkedHashMap<>();
    variablesByBuffer.forEach((buffer, variables) -> {
      HostTensor hostTensor = HostTensor.createZeros(buffer.shape());
      FloatBuffer output = FloatBuffer.wrap(hostTensor.values());
      variables.forEach(variable -> output.put(valueLookup.apply(variable).values()));
      bufferValues.put(buffer.name(), hostTensor);
    });
    return bufferValues;
  }

  /// The value of each variable, by name.
  Map<String, HostTensor> unpackValues(Function<String, HostTensor> bufferLookup) {
    Map<String, HostTensor> values = new LinkedHashMap<>();
    variablesByBuffer.forEach((buffer, variables) -> {
      float[] elements = bufferLookup.apply(buffer.name()).values();
      for (Op.Variable variable : variables) {
        int offset = getLocation(variable).offset;
        float[] variableElements =
            Arrays.copyOfRange(elements, offset, offset + countElements(variable.shape()));
        values.put(variable.name(), new HostTensor(variable.shape(), variableElements));
      }
    });
    return values;
  }

  static int countElements(List<Integer> shape) {
    return Math.toIntExact(ShapeInference.countElements(shape));
  }

  /// Adds no op if `x` already has `shape`, and collapses a chain of reshapes into one.
  static Tensor reshapeIfNeeded(Tensor x, List<Integer> shape) {
    if (x.shape().equals(shape)) {
      return x;
    }
    return x.op() instanceof Op.Reshape
        ? reshapeIfNeeded(x.inputs().getFirst(), shape)
        : x.reshape(shape.stream().map(Dim::of).toArray(Dim[]::new));
  }

  private void addBuffer(String name, List<Op.Variable> variables) {
    int length =
        variables.stream()
            .mapToInt(variable -> countElements(variable.shape()))
            .reduce(0, Math::addExact);
    boolean isTrainable = variables.stream().allMatch(Op.Variable::requiresGradient);
    Op.Variable buffer =
        new Op.Variable(
            name, List.of(length), isTrainable ? Op.Variable.Kind.WEIGHT : Op.Variable.Kind.STATE);
    variablesByBuffer.put(buffer, variables);
    int offset = 0;
    for (Op.Variable variable : variables) {
      locations.put(variable.name(), new BufferLocation(buffer, offset));
      offset += countElements(variable.shape());
    }
  }

  private static String getPrefix(String name) {
    return name.substring(0, name.length() - OptimizerIoNames.getParameterName(name).length());
  }
}
