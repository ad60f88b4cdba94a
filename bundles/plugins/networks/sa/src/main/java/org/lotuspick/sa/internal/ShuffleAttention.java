package org.lotuspick.sa.internal;

import java.util.List;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// In each group of channels, one half is gated by its means and the other by its normalized
/// pixels; then the channels are shuffled (Zhang and Yang, 2021).
@Component
@Part(name = "sa", summary = "Shuffle attention")
public final class ShuffleAttention implements Attention {
  private static final OptionSpec<Integer> GROUP_COUNT =
      OptionSpec.integer("groups", "The number of channel groups.").withDefault(8);
  private static final OptionSpec<Boolean> IDENTITY_INIT =
      OptionSpec.flag("identity", "Initialize as the identity; false gives the paper's form.")
          .withDefault(true);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(GROUP_COUNT, IDENTITY_INIT);
  }

  @Override
  public Tensor apply(Tensor x, Scope scope, Options options) {
    int groupCount = options.get(GROUP_COUNT);
    boolean identityInit = options.get(IDENTITY_INIT);
    if (x.channels() % (2 * groupCount) != 0) {
      throw new IllegalArgumentException(
          "%s channels at %s are not divisible by 2 x %s groups"
              .formatted(x.channels(), scope.path(), groupCount));
    }
    int branchChannelCount = x.channels() / (2 * groupCount);
    // Applying the inverse of the final shuffle first only permutes the input's channels.
    Tensor permutedInput = identityInit ? x.shuffleChannels(x.channels() / 2) : x;
    Tensor groupedFeatures =
        permutedInput.unflatten(1, Dim.of(groupCount), Dim.of(2 * branchChannelCount));
    Tensor channelBranch = groupedFeatures.slice(2, 0, branchChannelCount);
    Tensor spatialBranch = groupedFeatures.slice(2, branchChannelCount, 2 * branchChannelCount);

    Tensor centeredFeatures = spatialBranch.minus(spatialBranch.mean(3, 4));
    Tensor normalizedFeatures =
        applyAffine(
            scope.child("norm"),
            centeredFeatures.over(centeredFeatures.squared().mean(3, 4).plus(1e-5).sqrt()),
            1,
            0);
    Tensor gatedFeatures =
        Tensor.concat(
            2,
            channelBranch.times(
                computeGate(scope.child("channel"), channelBranch.mean(3, 4), identityInit)),
            spatialBranch.times(
                computeGate(scope.child("spatial"), normalizedFeatures, identityInit)));
    return gatedFeatures.flatten(1, 2).shuffleChannels(2);
  }

  private static Tensor computeGate(Scope scope, Tensor gateInput, boolean identityInit) {
    return applyAffine(scope, gateInput, 0, identityInit ? 0 : 1)
        .sigmoid()
        .times(identityInit ? 2 : 1);
  }

  /// A per-channel scale and shift that all groups share.
  private static Tensor applyAffine(
      Scope scope, Tensor x, double initialScale, double initialShift) {
    int channelCount = x.shape().get(2);
    return x.times(
            scope.parameter(
                "scale",
                Op.Variable.Kind.SCALE,
                Initializer.constant(initialScale),
                channelCount,
                1,
                1))
        .plus(
            scope.parameter(
                "shift",
                Op.Variable.Kind.BIAS,
                Initializer.constant(initialShift),
                channelCount,
                1,
                1));
  }
}
