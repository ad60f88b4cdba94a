package org.lotuspick.torch.internal;

import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.lotuspick.api.InsufficientMemoryException;
import org.lotuspick.api.engine.EngineSession;

/// Loads and runs one session's scripts, and counts their operators and host syncs.
final class ScriptRunner implements AutoCloseable {
  /// libtorch's messages, for the CPU and for a GPU.
  private static final Pattern OUT_OF_MEMORY_PATTERN =
      Pattern.compile("can't allocate memory|not enough memory|CUDA (error: )?out of memory");

  private final ScriptCache cache;
  private final List<TorchScriptModule> loadedScripts = new ArrayList<>();
  private EngineSession.Counters counters = new EngineSession.Counters(0, 0);

  ScriptRunner(ScriptCache cache) {
    this.cache = cache;
  }

  TorchScriptModule loadScript(List<String> statements) {
    TorchScriptModule script = cache.acquireScript(statements);
    loadedScripts.add(script);
    return script;
  }

  /// See [TorchScriptModule#forward].
  NDList runScript(
      TorchScriptModule script,
      NDManager resultManager,
      List<NDArray> arguments,
      EngineSession.ExecutionMode mode) {
    addCounters(script.getCounters());
    try {
      return script.forward(resultManager, arguments, mode);
    } catch (EngineException e) {
      if (OUT_OF_MEMORY_PATTERN.matcher(String.valueOf(e.getMessage())).find()) {
        throw new InsufficientMemoryException(
            "the network does not fit in memory; lower --batch, --size or train.memory-gb", e);
      }
      throw e;
    }
  }

  void addCounters(EngineSession.Counters increments) {
    counters =
        new EngineSession.Counters(
            counters.operatorCount() + increments.operatorCount(),
            counters.hostSyncCount() + increments.hostSyncCount());
  }

  EngineSession.Counters getCounters() {
    return counters;
  }

  @Override
  public void close() {
    loadedScripts.forEach(cache::releaseScript);
  }
}
