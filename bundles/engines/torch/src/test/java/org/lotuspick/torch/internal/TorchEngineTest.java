package org.lotuspick.torch.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;

class TorchEngineTest {
  private static final HostTensor MATRIX =
      new HostTensor(List.of(2, 3), new float[] {1, -2, 3, 4, 0, -6});

  static Stream<Arguments> createOpCases() {
    return Stream.of(
        createOpCase(
            "compare",
            x -> x.above(0).plus(x.matches(x.graph().addConstant(0)).times(5)),
            1,
            0,
            1,
            1,
            5,
            0),
        createOpCase("where", x -> x.choose(x.abs(), x.graph().addConstant(9)), 1, 2, 3, 4, 9, 6),
        createOpCase("clamp", x -> x.atLeast(-1).atMost(2), 1, -1, 2, 2, 0, -1),
        createOpCase("floor", x -> x.over(4).floor(), 0, -1, 0, 1, 0, -2),
        createOpCase("hard swish", Tensor::hardSwish, 2 / 3f, -1 / 3f, 3, 4, 0, 0),
        createOpCase(
            "reduce",
            x -> Tensor.concat(1, x.sum(1), x.mean(1), x.max(1)),
            2,
            2 / 3f,
            3,
            -2,
            -2 / 3f,
            4),
        createOpCase("softmax", x -> x.zeros().softmax(0), .5f, .5f, .5f, .5f, .5f, .5f),
        createOpCase("transpose", x -> x.transposed().flatten(0, 1), 1, 4, -2, 0, 3, -6),
        createOpCase("matmul", x -> x.matMul(x.transposed()), 14, -14, -14, 52),
        createOpCase(
            "matmul with constant",
            x -> x.graph().addConstant(List.of(1, 2), 1, 2).matMul(x.reshape(Dim.of(2), Dim.of(3))),
            9,
            -2,
            -9),
        createOpCase(
            "take", x -> x.take(1, x.graph().addConstant(List.of(1, 2), 2, 0)), 3, 1, -6, 4),
        createOpCase("gather top-k", x -> x.gather(1, x.topK(1, 2)), 3, 1, 4, 0),
        createOpCase(
            "scatter add",
            x -> x.zeros().scatterAdd(1, x.graph().addConstant(List.of(1, 3), 2, 2, 0), x),
            3,
            0,
            -1,
            -6,
            0,
            4),
        createOpCase(
            "scatter max",
            x -> x.zeros().scatterMax(1, x.graph().addConstant(List.of(1, 3), 2, 2, 0), x),
            3,
            0,
            1,
            0,
            0,
            4),
        createOpCase("nonzero", x -> x.flatten(0, 1).above(2).nonzero(), 2, 3),
        createOpCase(
            "take with empty indices", x -> x.take(0, x.flatten(0, 1).above(99).nonzero())),
        createOpCase("sizes", x -> x.range(0).plus(x.size(1)), 3, 4),
        createOpCase("pool", x -> x.unsqueeze(0).unsqueeze(0).maxPool(3, 2), 4, 3),
        createOpCase(
            "upsample",
            x -> x.slice(0, 0, 1).slice(1, 0, 2).unsqueeze(0).unsqueeze(0).upsample(2),
            1,
            1,
            -2,
            -2,
            1,
            1,
            -2,
            -2));
  }

  private static Arguments createOpCase(
      String name, UnaryOperator<Tensor> op, float... expectedValues) {
    return Arguments.of(name, op, expectedValues);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("createOpCases")
  void computesExpectedValuesForEachOp(
      String name, UnaryOperator<Tensor> op, float[] expectedValues) {
    GraphBuilder graphBuilder = new GraphBuilder();
    graphBuilder.addOutput(name, op.apply(graphBuilder.addInput("x", ShapeInference.DYNAMIC, 3)));

    try (EngineSession session = new TorchEngine().open(Precision.AUTO);
        CompiledGraph.GraphOutputs outputs =
            session
                .compileGraph(graphBuilder.build(), EngineSession.ExecutionMode.INFER)
                .run(Map.of("x", MATRIX))) {
      assertThat(outputs.readOutput(name).values()).containsExactly(expectedValues, within(1e-6f));
    }
  }

  /// Update mode fuses multiply-adds, except a constant product, whose factors it cannot read.
  @Test
  void computesExpectedValuesWithFusedOperators() {
    GraphBuilder graphBuilder = new GraphBuilder();
    Tensor x = graphBuilder.addInput("x", 2, 3).unsqueeze(0);
    Tensor gram = x.matMul(x.transposed());
    Tensor sum = gram.times(2).plus(gram.matMul(gram).times(0.5));
    graphBuilder.addOutput(
        "sum", sum.minus(gram.times(gram)).plus(graphBuilder.addConstant(2).times(3)));

    try (EngineSession session = new TorchEngine().open(Precision.FP32);
        CompiledGraph.GraphOutputs outputs =
            session
                .compileGraph(graphBuilder.build(), EngineSession.ExecutionMode.UPDATE)
                .run(Map.of("x", MATRIX))) {
      assertThat(outputs.readOutput("sum").values()).containsExactly(34, -680, -680, -1144);
    }
  }

  @Test
  void countsReadsAndNonzeroAsHostSyncs() {
    GraphBuilder graphBuilder = new GraphBuilder();
    graphBuilder.addOutput("indices", graphBuilder.addInput("x", 2, 3).flatten(0, 1).nonzero());

    try (EngineSession session = new TorchEngine().open(Precision.FP32);
        CompiledGraph.GraphOutputs outputs =
            session
                .compileGraph(graphBuilder.build(), EngineSession.ExecutionMode.INFER)
                .run(Map.of("x", MATRIX))) {
      assertThat(session.getCounters().orElseThrow().hostSyncCount()).isEqualTo(1);
      outputs.readOutput("indices");
      assertThat(session.getCounters().orElseThrow().hostSyncCount()).isEqualTo(2);
    }
  }

  @Test
  void selectsCpuForAutoAndRejectsCudaWithoutGpu() {
    TorchEngine engine = new TorchEngine();
    assumeFalse(System.getenv("LOTUS_LIBTORCH") != null, "skipped: LOTUS_LIBTORCH is set");

    assertThat(engine.withDevice(Device.AUTO)).isSameAs(engine);
    assertThatThrownBy(() -> engine.withDevice(Device.CUDA))
        .isInstanceOf(DeviceUnavailableException.class)
        .hasMessageContaining("--device cpu");
  }

  /// Arrays created from Java data alias a buffer that garbage collection frees for reuse.
  @Test
  void preservesGradientsAcrossGarbageCollection() {
    GraphBuilder graphBuilder = new GraphBuilder();
    Tensor weight =
        graphBuilder.apply(new Op.Variable("w", List.of(2, 3), Op.Variable.Kind.WEIGHT));
    graphBuilder.addOutput(
        EngineSession.LOSS,
        weight.times(3).squared().over(2).times(graphBuilder.addInput("x", 2, 3)).total());
    graphBuilder.addOutput("gradient", weight.apply(new Op.Gradient()).times(1));

    try (EngineSession session = new TorchEngine().open(Precision.FP32)) {
      session.writeVariable("w", MATRIX);
      CompiledGraph trainingProgram =
          session.compileGraph(
              graphBuilder.build().selectOutputs(List.of(EngineSession.LOSS)),
              EngineSession.ExecutionMode.TRAIN);
      CompiledGraph gradientProgram =
          session.compileGraph(
              graphBuilder.build().selectOutputs(List.of("gradient")),
              EngineSession.ExecutionMode.UPDATE);
      for (int step = 0; step < 3; step++) {
        overwriteFreedBuffers();
        trainingProgram.run(Map.of("x", MATRIX)).close();
        overwriteFreedBuffers();
        try (CompiledGraph.GraphOutputs outputs = gradientProgram.run(Map.of())) {
          assertThat(outputs.readOutput("gradient").values())
              .containsExactly(new float[] {9, 36, 81, 144, 0, 324}, within(0f));
        }
      }
    }
  }

  private static void overwriteFreedBuffers() {
    System.gc();
    IntStream.range(0, 20_000)
        .forEach(_ -> ByteBuffer.allocateDirect(24).putLong(-1).putLong(-1).putLong(-1));
  }
}
