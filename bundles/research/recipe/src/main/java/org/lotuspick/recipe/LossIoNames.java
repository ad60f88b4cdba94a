package org.lotuspick.recipe;

import org.lotuspick.api.engine.EngineSession;

/// The names of a training graph's inputs and outputs, other than the image and the total loss.
///
/// Masks are passed as patches: the prototype cells in a target's box, split into rows of
/// [#PATCH_SIZE] cells. The loss's cost then scales with box area, not with the whole grid.
public final class LossIoNames {
  /// Batch x targets x 6: center and size in pixels, class, and 1 for a target or 0 for padding.
  public static final String TARGETS = "targets";

  /// Patches: the flat index of each patch's target in the batch, including padding targets.
  public static final String MASK_TARGET_INDICES = "mask.owners";

  /// Patches x [#PATCH_SIZE]: each cell's flat index in the batch's grids.
  public static final String MASK_CELL_INDICES = "mask.cells";

  /// Patches x [#PATCH_SIZE]: the fraction of each cell that the target covers.
  public static final String MASK_COVERAGE = "mask.coverage";

  /// Patches x [#PATCH_SIZE]: 1 over the box's area in cells, or 0 for padding.
  public static final String MASK_WEIGHTS = "mask.weights";

  /// The name prefix of the loss components.
  public static final String LOSS_COMPONENT_PREFIX = "term/";

  /// The name prefix of identity nodes, each of which marks a feature map that the loss reads only
  /// near targets.
  public static final String SPARSE_PREFIX = "sparse/";

  /// Marks the prototypes, which the loss reads only at [#MASK_CELL_INDICES].
  public static final String SPARSE_PROTOTYPES = SPARSE_PREFIX + "prototypes";

  public static final int PATCH_SIZE = 128;

  private LossIoNames() {}

  /// Whether an output belongs to the learning graph.
  public static boolean isTrainingOutput(String name) {
    return name.equals(EngineSession.LOSS)
        || name.startsWith(LOSS_COMPONENT_PREFIX)
        || name.startsWith(SPARSE_PREFIX);
  }
}
