package org.lotuspick.onednn.internal;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;

/// Caches an execution plan for each input signature. All plans share the packed weights and one
/// arena, which holds a run's outputs until the next run.
final class OneDnnCompiledGraph implements CompiledGraph {
  /// At an input size of 640, all aspect ratios together give 39 letterbox shapes.
  private static final int MAX_PLAN_COUNT = 40;

  private final ExecutionContext context;
  private final ConstantFoldedGraph foldedGraph;
  private final PackedWeightCache weightCache;
  private final SequencedMap<Map<String, InputSignature>, ExecutionPlan> plans =
      new LinkedHashMap<>();
  private Arena arena = Arena.ofShared();
  private MemorySegment arenaMemory = arena.allocate(0);
  private boolean hasOpenOutputs;

  OneDnnCompiledGraph(ExecutionContext context, ConstantFoldedGraph foldedGraph) {
    this.context = context;
    this.foldedGraph = foldedGraph;
    this.weightCache = new PackedWeightCache(context.library());
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The caller closes the outputs.
  public GraphOutputs run(Map<String, ? extends InputValue> inputs) {
    if (hasOpenOutputs) {
      throw new IllegalStateException("the outputs of the previous run are still open");
    }
    context.library().setThreadCount(context.threadCount());
    ExecutionPlan plan = getOrCreatePlan(inputs);
    if (arenaMemory.byteSize() < plan.getArenaBytes()) {
      arena.close();
      arena = Arena.ofShared();
      arenaMemory = arena.allocate(plan.getArenaBytes(), ArenaBuffer.ALIGNMENT);
    }
    PlanOutputs outputs = new PlanOutputs(this, plan.run(arenaMemory, inputs));
    hasOpenOutputs = true;
    return outputs;
  }

  void close() {
    plans.values().forEach(ExecutionPlan::close);
    weightCache.close();
    arena.close();
  }

  private ExecutionPlan getOrCreatePlan(Map<String, ? extends InputValue> inputs) {
    Map<String, InputSignature> signatures = new HashMap<>();
    inputs.forEach((name, input) -> signatures.put(name, InputSignature.of(input)));
    ExecutionPlan plan =
        plans.computeIfAbsent(
            signatures, _ -> new ExecutionPlan(context, foldedGraph, weightCache, signatures));
    plans.putLast(signatures, plan);
    if (plans.size() > MAX_PLAN_COUNT) {
      plans.pollFirstEntry().getValue().close();
    }
    return plan;
  }

  private record PlanOutputs(
      OneDnnCompiledGraph graph, Map<String, LoweredValue.MaterializedValue> values)
      implements GraphOutputs {

    @Override
    public HostTensor readOutput(String outputName) {
      return getDeviceTensor(outputName).read();
    }

    @Override
    public LoweredValue.MaterializedValue getDeviceTensor(String outputName) {
      return requireNonNull(values.get(outputName), () -> "the graph has no output " + outputName);
    }

    @Override
    public void close() {
      graph.hasOpenOutputs = false;
    }
  }
}
