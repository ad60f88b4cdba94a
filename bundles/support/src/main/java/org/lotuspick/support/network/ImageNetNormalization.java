package org.lotuspick.support.network;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Scope;

/// The normalization that backbones pretrained on ImageNet expect.
public final class ImageNetNormalization {
  /// The epsilon of PyTorch's batch norm, with which those weights were trained.
  public static final double NORM_EPSILON = 1e-5;

  private ImageNetNormalization() {}

  /// Standardizes an RGB `image` from 0 to 1 with ImageNet's mean and standard deviation.
  public static Tensor normalizeImage(Tensor image) {
    List<Integer> channelShape = List.of(3, 1, 1);
    return image
        .minus(image.graph().addConstant(channelShape, 0.485, 0.456, 0.406))
        .over(image.graph().addConstant(channelShape, 0.229, 0.224, 0.225));
  }

  /// Like [Scope#convNorm], with [#NORM_EPSILON].
  public static Tensor applyConvNorm(Scope scope, String name, Tensor x, Conv conv) {
    return scope.child(name).batchNorm("norm", scope.conv(name, x, conv), NORM_EPSILON);
  }
}
