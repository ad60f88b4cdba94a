package org.lotuspick.onednn.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;

/// Compares execution plans with the interpreter, which evaluates the same graph when its input is
/// a variable. The build runs this class a second time with the CPU limited to AVX2.
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class OneDnnEngineTest {
  private static final Engine ENGINE = new OneDnnEngine();
  private static final Op QUANTIZE = new Op.Quantize(0.0123, 100);

  /// One quantization step, since ties may be rounded either way.
  private static final double QUANTIZATION_TOLERANCE = 0.0124;

  /// Random op chains combine views, fusion and concats in every order.
  @Test
  void matchesInterpreterOnRandomGraphs() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      HostTensor x =
          createRandomTensor(
              random,
              1 + random.nextInt(2),
              2 + 2 * random.nextInt(9),
              1 + random.nextInt(6),
              1 + random.nextInt(6));
      long graphSeed = random.nextLong();
      if (seed % 2 == 0) {
        assertMatchesInterpreter(
            x, input -> buildRandomChain(input, new Random(graphSeed)), 1e-4, "seed " + seed);
      } else {
        assertMatchesInterpreter(
            x,
            input -> buildRandomChain(input, new Random(graphSeed)).apply(QUANTIZE),
            QUANTIZATION_TOLERANCE,
            "seed " + seed);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 0, 1", "3, 1, 1, 1", "3, 2, 1, 1", "5, 1, 2, 16"})
  void convolvesQuantizedInputExactly(int kernelSize, int stride, int padding, int groupCount) {
    Random random = new Random(kernelSize);
    HostTensor x = createRandomTensor(random, 1, 16, 9, 11);

    assertMatchesInterpreter(
        x,
        input -> {
          Tensor quantizedInput = input.apply(new Op.Quantize(1 / 64.0, 70));
          Tensor weights =
              createRandomConstant(
                  input, new Random(1), 16, 16 / groupCount, kernelSize, kernelSize);
          Tensor convOutput =
              quantizedInput.apply(new Op.Conv(stride, padding, groupCount), weights);
          return stride == 1 ? convOutput.plus(quantizedInput) : convOutput;
        },
        1e-5,
        "kernel " + kernelSize);
  }

  /// For some of these oneDNN has no kernel with fused quantization, so it runs as a second pass.
  @Test
  void quantizesOutputOfAnyPrimitive() {
    List<UnaryOperator<Tensor>> networks =
        List.of(
            x -> x.matMul(x.transposed()).times(0.2),
            x ->
                x.minus(x.meanOverPixels())
                    .times(createRandomConstant(x, new Random(1), 16, 1, 1))
                    .sigmoid()
                    .times(x),
            x ->
                Tensor.concat(
                    1,
                    x.apply(
                            new Op.Conv(1, 0, 1),
                            createRandomConstant(x, new Random(1), 8, 16, 1, 1))
                        .silu(),
                    x.maxPool(3, 1)));
    for (UnaryOperator<Tensor> network : networks) {
      assertMatchesInterpreter(
          createRandomTensor(new Random(1), 1, 16, 5, 7),
          input -> network.apply(input).apply(QUANTIZE),
          QUANTIZATION_TOLERANCE,
          "network " + networks.indexOf(network));
    }
  }

  /// Without VNNI, 8-bit weights would saturate at half of these sums.
  @Test
  void avoidsSaturationAtMaxInputsAndWeights() {
    HostTensor allOnesInput = ReferenceInterpreter.generateTensor(List.of(1, 64, 6, 6), _ -> 1);
    assertMatchesInterpreter(
        allOnesInput,
        input -> {
          Tensor quantizedInput = input.apply(new Op.Quantize(1 / 255.0, 0));
          double[] ones = DoubleStream.generate(() -> 1).limit(64 * 16 * 16).toArray();
          Tensor convOutput =
              quantizedInput.apply(
                  new Op.Conv(1, 0, 1), input.graph().addConstant(List.of(16, 64, 4, 4), ones));
          Tensor transposedConvOutput =
              quantizedInput.apply(
                  new Op.TransposedConv(2, 1),
                  input.graph().addConstant(List.of(64, 16, 4, 4), ones));
          return Tensor.concat(2, convOutput.flatten(2, 3), transposedConvOutput.flatten(2, 3));
        },
        1e-5,
        "all ones");
  }

  @Test
  void computesStemAtEvenAndOddWidths() {
    for (int width : new int[] {12, 13}) {
      assertMatchesInterpreter(
          createRandomTensor(new Random(1), 2, 3, 10, width),
          input ->
              input.apply(
                  new Op.Conv(2, 2, 1), createRandomConstant(input, new Random(2), 8, 3, 6, 6)),
          1e-5,
          "width " + width);
    }
  }

  /// Runs more shapes than the plan cache holds, twice, growing so that the arena is reallocated.
  @Test
  void runsManyShapesFromAnyThread() {
    GraphBuilder graphBuilder = new GraphBuilder();
    Tensor x = graphBuilder.addInput("x", ShapeInference.DYNAMIC);
    graphBuilder.addOutput("large", x.times(2).take(0, x.above(3).nonzero()));
    try (EngineSession session = ENGINE.open(Precision.AUTO)) {
      CompiledGraph compiledGraph =
          session.compileGraph(graphBuilder.build(), EngineSession.ExecutionMode.INFER);
      for (int runIndex = 0; runIndex < 100; runIndex++) {
        int length = 1 + runIndex % 50;
        float[] actualValues =
            CompletableFuture.supplyAsync(
                    () -> {
                      try (CompiledGraph.GraphOutputs outputs =
                          compiledGraph.run(
                              Map.of(
                                  "x",
                                  ReferenceInterpreter.generateTensor(List.of(length), i -> i)))) {
                        return outputs.readOutput("large").values();
                      }
                    },
                    Thread.ofVirtual()::start)
                .join();
        assertThat(actualValues)
            .containsExactly(
                ReferenceInterpreter.generateTensor(
                        List.of(Math.max(0, length - 4)), i -> 2 * (i + 4))
                    .values());
      }
    }
  }

  @Test
  void rejectsRunWhileOutputsAreOpen() {
    GraphBuilder graphBuilder = new GraphBuilder();
    graphBuilder.addOutput("y", graphBuilder.addInput("x", 2).exp());
    Map<String, HostTensor> inputs = Map.of("x", HostTensor.createZeros(List.of(2)));
    try (EngineSession session = ENGINE.open(Precision.AUTO)) {
      CompiledGraph compiledGraph =
          session.compileGraph(graphBuilder.build(), EngineSession.ExecutionMode.INFER);
      try (var _ = compiledGraph.run(inputs)) {
        assertThatThrownBy(() -> compiledGraph.run(inputs)).hasMessageContaining("still open");
      }
    }
  }

  private static void assertMatchesInterpreter(
      HostTensor x, UnaryOperator<Tensor> network, double tolerance, String description) {
    HostTensor expected =
        runNetwork(x, new Op.Variable("x", x.shape(), Op.Variable.Kind.STATE), network);
    HostTensor actual = runNetwork(x, new Op.Input("x", x.shape()), network);
    double maxMagnitude =
        IntStream.range(0, expected.values().length)
            .mapToDouble(i -> Math.abs(expected.values()[i]))
            .reduce(1, Math::max);
    assertThat(actual.shape()).as(description).isEqualTo(expected.shape());
    assertThat(actual.values())
        .as(description)
        .containsExactly(expected.values(), within((float) (tolerance * maxMagnitude)));
  }

  private static HostTensor runNetwork(HostTensor x, Op source, UnaryOperator<Tensor> network) {
    GraphBuilder graphBuilder = new GraphBuilder();
    graphBuilder.addOutput("y", network.apply(graphBuilder.apply(source)));
    try (EngineSession session = ENGINE.open(Precision.FP32)) {
      session.writeVariable("x", x);
      try (CompiledGraph.GraphOutputs outputs =
          session
              .compileGraph(graphBuilder.build(), EngineSession.ExecutionMode.INFER)
              .run(Map.of("x", x))) {
        return outputs.readOutput("y");
      }
    }
  }

  private static Tensor buildRandomChain(Tensor input, Random random) {
    Tensor x = random.nextBoolean() ? input : input.apply(QUANTIZE);
    for (int opIndex = 0; opIndex < 6; opIndex++) {
      int axis = random.nextInt(4);
      int size = x.shape().get(axis);
      int channelCount = x.channels();
      x =
          switch (random.nextInt(14)) {
            case 0 ->
                x.apply(
                        new Op.Conv(1, 0, 1),
                        createRandomConstant(x, random, 6, channelCount, 1, 1))
                    .silu();
            case 1 ->
                x.plus(
                    x.apply(
                            new Op.Conv(1, 1, 1),
                            createRandomConstant(x, random, channelCount, channelCount, 3, 3))
                        .tanh());
            case 2 -> Tensor.concat(axis, x.sigmoid(), x);
            case 3 ->
                Tensor.concat(
                    1,
                    x.apply(
                        new Op.Conv(1, 0, 1),
                        createRandomConstant(x, random, 4, channelCount, 1, 1)),
                    x);
            case 4 -> x.slice(axis, size / 2, size);
            case 5 -> x.permute(0, 1 + axis % 3, 1 + (axis + 1) % 3, 1 + (axis + 2) % 3);
            case 6 -> x.times(x.mean(axis).sigmoid());
            case 7 ->
                x.max(2, 3).minus(x).times(createRandomConstant(x, random, channelCount, 1, 1));
            case 8 -> x.shuffleChannels(channelCount % 2 == 0 ? 2 : 1);
            case 9 ->
                ShapeInference.countElements(x.shape()) < 2000 ? x.upsample(2) : x.maxPool(3, 2);
            case 10 -> x.softmax(axis).plus(x.sum(1, 2).over(50));
            case 11 -> x.matMul(createRandomConstant(x, random, x.shape().get(3), 3));
            case 12 ->
                x.abs()
                    .times(
                        createRandomConstant(
                            x,
                            random,
                            IntStream.range(0, 4)
                                .mapToObj(i -> i == axis ? size : 1)
                                .toArray(Integer[]::new)))
                    .plus(x);
            default -> x.flatten(1, 2).negated().reshapeLike(x).atLeast(x.times(0.5));
          };
    }
    return x;
  }

  /// Values of equal magnitude, which quantization to 7 or 8 bits represents exactly.
  private static Tensor createRandomConstant(Tensor graphTensor, Random random, Integer... shape) {
    return graphTensor
        .graph()
        .addConstant(
            List.of(shape),
            random
                .doubles(ShapeInference.countElements(List.of(shape)))
                .map(v -> v < 0.5 ? -0.25 : 0.25)
                .toArray());
  }

  private static HostTensor createRandomTensor(Random random, Integer... shape) {
    return ReferenceInterpreter.generateTensor(List.of(shape), _ -> random.nextGaussian());
  }
}
