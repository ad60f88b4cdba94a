package org.lotuspick.recipe;

/// The names in an optimizer graph. Its inputs and its output are scalars.
public final class OptimizerIoNames {
  public static final String LEARNING_RATE = "rate";
  public static final String BIAS_LEARNING_RATE = "bias-rate";
  public static final String MOMENTUM = "momentum";

  /// Input: the fraction of the EMA that is retained in each step.
  public static final String EMA_DECAY = "average-decay";

  /// Output: the global L2 norm of the gradient, before clipping.
  public static final String GRADIENT_NORM = "gradient-norm";

  /// The name prefix of the variable that holds another variable's EMA.
  public static final String EMA_PREFIX = "average/";

  private OptimizerIoNames() {}

  /// The name of the network variable that an EMA or optimizer state variable belongs to.
  public static String getParameterName(String variableName) {
    return variableName.substring(variableName.lastIndexOf('/') + 1);
  }
}
