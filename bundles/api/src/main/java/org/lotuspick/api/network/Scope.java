package org.lotuspick.api.network;

import java.util.List;
import java.util.Objects;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.osgi.annotation.versioning.ProviderType;

/// A module path in a network, such as `neck.p3.fuse`. Parameters are named by path, never by layer
/// index, so weights transfer to any recipe that has the same path. Declaring a name twice shares
/// the parameter.
public final class Scope {
  /// The services that the model builder provides to every scope.
  @ProviderType
  public interface TracingContext {
    /// Implements [Scope#scale].
    Scale scale();

    /// Declares `variable` under its full name; a repeated declaration returns the same tensor.
    Tensor variable(Op.Variable variable, Initializer initializer);

    /// Implements [Scope#block].
    Tensor block(String name, Tensor x, Scope scope, Block.Spec spec);

    /// Implements [Scope#site].
    Tensor site(Scope scope, Tensor x);
  }

  private final TracingContext context;
  private final String path;

  /// For the model builder. Parts receive their scopes from it, and from [#child].
  public Scope(TracingContext context, String path) {
    this.context = context;
    this.path = path;
  }

  /// The dotted module path.
  public String path() {
    return path;
  }

  /// The nested scope `name`.
  public Scope child(String name) {
    return new Scope(context, path + "." + name);
  }

  /// The recipe's multipliers, which each part must apply to its own widths and depths.
  public Scale scale() {
    return context.scale();
  }

  /// Declares a variable.
  public Tensor parameter(
      String name, Op.Variable.Kind kind, Initializer initializer, Integer... shape) {
    return context.variable(new Op.Variable(child(name).path, List.of(shape), kind), initializer);
  }

  /// Builds the [Block] called `blockName` in this scope.
  public Tensor block(String blockName, Tensor x, Block.Spec spec) {
    return context.block(blockName, x, this, spec);
  }

  /// Declares this scope an attention site, where the recipe may apply attention to `x`.
  public Tensor site(Tensor x) {
    return context.site(this, x);
  }

  /// A 1x1 convolution without bias.
  public Tensor conv(String name, Tensor x, int channelCount) {
    return conv(name, x, Conv.of(channelCount, 1));
  }

  /// A convolution, padded so that it divides height and width by its stride.
  public Tensor conv(String name, Tensor x, Conv conv) {
    Scope scope = child(name);
    int inputsPerGroup = x.channels() / conv.groups();
    Integer[] shape = {conv.width(), inputsPerGroup, conv.kernel(), conv.kernel()};
    int fanIn = inputsPerGroup * conv.kernel() * conv.kernel();
    Initializer initializer =
        Objects.requireNonNullElse(conv.weights(), Initializer.uniform(fanIn));
    Tensor weight = scope.parameter("weight", Op.Variable.Kind.WEIGHT, initializer, shape);
    Op op = new Op.Conv(conv.stride(), (conv.kernel() - 1) / 2, conv.groups());
    return conv.bias() == null
        ? x.apply(op, weight)
        : x.apply(
            op, weight, scope.parameter("bias", Op.Variable.Kind.BIAS, conv.bias(), conv.width()));
  }

  /// Factors from 0 to 2 that are initially 1: a zero-initialized 1x1 convolution, then 2·sigmoid.
  /// Attention built from gates is initially the identity, so it can be inserted into a trained
  /// network without changing its output.
  public Tensor gate(String name, Tensor x, int channelCount) {
    return conv(name, x, Conv.of(channelCount, 1).withWeights(Initializer.constant(0)))
        .sigmoid()
        .times(2);
  }

  /// Batch normalization.
  public Tensor batchNorm(String name, Tensor x, double epsilon) {
    Scope scope = child(name);
    int channelCount = x.channels();
    return x.apply(
        new Op.BatchNorm(epsilon, 0.03),
        scope.parameter("scale", Op.Variable.Kind.SCALE, Initializer.constant(1), channelCount),
        scope.parameter("shift", Op.Variable.Kind.BIAS, Initializer.constant(0), channelCount),
        scope.parameter("mean", Op.Variable.Kind.STATE, Initializer.constant(0), channelCount),
        scope.parameter("variance", Op.Variable.Kind.STATE, Initializer.constant(1), channelCount));
  }

  /// A convolution followed by batch normalization.
  public Tensor convNorm(String name, Tensor x, Conv conv) {
    return child(name).batchNorm("norm", conv(name, x, conv), 1e-3);
  }

  /// A convolution with stride 1, batch normalization and SiLU.
  public Tensor cbs(String name, Tensor x, int channelCount, int kernelSize) {
    return convNorm(name, x, Conv.of(channelCount, kernelSize)).silu();
  }
}
