package org.lotuspick.pytorchimport.internal;

import java.util.List;
import java.util.Map;

/// A pickled object that is never instantiated: its class or function name, arguments and state.
final class PickleObjectStub {
  final String qualifiedName;
  final List<?> arguments;
  Map<?, ?> state = Map.of();

  PickleObjectStub(String qualifiedName, List<?> arguments) {
    this.qualifiedName = qualifiedName;
    this.arguments = arguments;
  }

  /// The dict attribute `attributeName`; empty if it is absent or not a dict.
  Map<?, ?> getDictAttribute(String attributeName) {
    return state.get(attributeName) instanceof Map<?, ?> map ? map : Map.of();
  }

  /// The name without its module.
  String getSimpleName() {
    return qualifiedName.substring(qualifiedName.lastIndexOf('.') + 1);
  }
}
