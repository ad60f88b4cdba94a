package org.lotuspick.recipe;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.lotuspick.api.engine.HostTensor;

/// A network after loading every source tensor whose name and shape match.
///
/// @param transferredNames the network's variables that were loaded
/// @param missingNames the variables that keep their initial values
/// @param unusedNames the source tensors that match no variable
public record WeightTransfer(
    TrainableModel network,
    List<String> transferredNames,
    List<String> missingNames,
    List<String> unusedNames) {
  public static WeightTransfer of(TrainableModel network, Map<String, HostTensor> sourceValues) {
    Map<String, HostTensor> values = new LinkedHashMap<>(network.values());
    List<String> transferredNames = new ArrayList<>();
    List<String> missingNames = new ArrayList<>();
    network
        .values()
        .forEach((name, initialValue) -> {
          HostTensor sourceValue = sourceValues.get(name);
          if (sourceValue != null && sourceValue.shape().equals(initialValue.shape())) {
            values.put(name, sourceValue);
            transferredNames.add(name);
          } else {
            missingNames.add(name);
          }
        });
    Set<String> unusedNames = new TreeSet<>(sourceValues.keySet());
    transferredNames.forEach(unusedNames::remove);
    return new WeightTransfer(
        network.withValues(values), transferredNames, missingNames, List.copyOf(unusedNames));
  }

  /// Abbreviates each name to its shortest module path, of at least two segments, that contains no
  /// transferred variable.
  public List<String> toModulePaths(List<String> names) {
    return names.stream()
        .map(name -> {
          int endIndex = name.indexOf('.', name.indexOf('.') + 1);
          while (endIndex > 0 && hasTransferredVariable(name.substring(0, endIndex + 1))) {
            endIndex = name.indexOf('.', endIndex + 1);
          }
          return endIndex > 0 ? name.substring(0, endIndex) : name;
        })
        .distinct()
        .toList();
  }

  private boolean hasTransferredVariable(String pathPrefix) {
    return transferredNames.stream().anyMatch(name -> name.startsWith(pathPrefix));
  }
}
