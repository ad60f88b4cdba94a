package org.lotuspick.torch.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/// Compiled scripts, keyed by source. A script holds no weights, so each epoch's validation and
/// each hot swap to an identically shaped network skip compilation, which dominates load time.
final class ScriptCache {
  private static final int MAX_IDLE_COUNT = 12;

  /// In least recently used order.
  private final SequencedMap<List<String>, TorchScriptModule> compiledScripts =
      new LinkedHashMap<>();

  /// Contains a script once per outstanding acquisition.
  private final List<TorchScriptModule> acquiredScripts = new ArrayList<>();

  /// The script stays loaded at least until it is released.
  synchronized TorchScriptModule acquireScript(List<String> statements) {
    TorchScriptModule script =
        compiledScripts.computeIfAbsent(List.copyOf(statements), TorchScriptModule::new);
    compiledScripts.putLast(statements, script);
    acquiredScripts.add(script);
    return script;
  }

  synchronized void releaseScript(TorchScriptModule script) {
    acquiredScripts.remove(script);
    List<TorchScriptModule> idleScripts =
        compiledScripts.values().stream()
            .filter(candidate -> !acquiredScripts.contains(candidate))
            .toList();
    if (idleScripts.size() > MAX_IDLE_COUNT) {
      compiledScripts.values().remove(idleScripts.getFirst());
      idleScripts.getFirst().close();
    }
  }
}
