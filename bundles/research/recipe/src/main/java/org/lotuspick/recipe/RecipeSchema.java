package org.lotuspick.recipe;

import java.util.List;
import org.lotuspick.api.data.Augmentation;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.MaskLoss;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Backbone;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Neck;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.model.Model.ModelMetadata;

/// The keys of a recipe, except those of its parts and of its `data` section.
public final class RecipeSchema {
  public static final String NO_ATTENTION = "none";

  public static final OptionSpec<List<String>> BASE =
      OptionSpec.texts("base", "In a file: the recipes that it extends, merged in order.");
  static final OptionSpec<Object> SCALE =
      OptionSpec.choiceOrNumbers(
              "scale",
              ModelScales.NAMES,
              "[width, depth]",
              "The model size, or its width and depth multipliers.")
          .withDefault("s");
  static final OptionSpec<String> SCALE_FAMILY =
      OptionSpec.choice(
              "scale-family",
              List.of("yolov5", "yolov8", "yolo11"),
              "The model family whose multipliers the named scales stand for.")
          .withDefault("yolov5");
  public static final OptionSpec<Integer> INPUT_SIZE =
      OptionSpec.integer(
              "size", 64, 4096, "The training image size, a multiple of the largest stride.")
          .withUnit("pixels")
          .withDefault(640);

  public static final OptionSpec<Options> BACKBONE =
      OptionSpec.part("backbone", Backbone.class, "The feature extractor.");
  public static final OptionSpec<List<String>> LEVELS =
      OptionSpec.texts(
              "levels", "The consecutive pyramid levels that the head reads, finest first.")
          .withDefault(List.of("P3", "P4", "P5"));
  public static final OptionSpec<Options> NECK =
      OptionSpec.part("neck", Neck.class, "The feature pyramid.", LEVELS);
  public static final OptionSpec<Double> MIN_BOX_SIZE =
      OptionSpec.number(
              "least-side",
              0,
              4096,
              "The minimum side to which a segmenter's training boxes are widened.")
          .withUnit("pixels")
          .withDefault(0.0);
  public static final OptionSpec<Options> HEAD =
      OptionSpec.part(
          "head",
          Head.class,
          "The detection or segmentation head.",
          MIN_BOX_SIZE,
          ModelMetadata.EXPECTED_IOU);

  public static final OptionSpec<String> ATTENTION_NAME =
      OptionSpec.text(OptionSpec.USE_KEY, "The part's name.")
          .withRole(Attention.class)
          .withDefault(NO_ATTENTION);
  public static final OptionSpec<List<String>> ATTENTION_SITES =
      OptionSpec.texts("at", "Glob patterns of the sites where the module is inserted.")
          .withDefault(List.of("backbone.*.down", "neck.*.reduce", "neck.*.down"));
  public static final OptionSpec<Options> ATTENTION =
      OptionSpec.section("attention", "The attention module.", ATTENTION_NAME, ATTENTION_SITES)
          .withRole(Attention.class);

  public static final OptionSpec<Options> BOX_LOSS =
      OptionSpec.part("box", BoxLoss.class, "The box regression loss.");
  public static final OptionSpec<Options> MASK_LOSS =
      OptionSpec.part("mask", MaskLoss.class, "The mask loss.");
  public static final OptionSpec<Options> LOSS_WEIGHTS =
      OptionSpec.section("gains", "The loss weights, which are options of the head.");
  public static final OptionSpec<Boolean> SPARSE_LOSS =
      OptionSpec.flag("sparse", "Compute only the tiles of the feature maps that the loss reads.")
          .withDefault(true);
  static final OptionSpec<String> MASK_CELLS =
      OptionSpec.choice(
              "cells",
              List.of("touched", "paper"),
              "The mask loss reads the cells that a box overlaps, or those whose index is in it.")
          .withDefault("touched");
  public static final OptionSpec<Options> LOSS =
      OptionSpec.section(
          "loss",
          "The loss functions.",
          BOX_LOSS,
          MASK_LOSS,
          LOSS_WEIGHTS,
          SPARSE_LOSS,
          MASK_CELLS);

  static final OptionSpec<Double> MOMENTUM =
      OptionSpec.number("momentum", 0, 0.9999, "The momentum, or Adam's beta1, after warm-up.")
          .withDefault(0.9);
  public static final OptionSpec<Options> OPTIMIZER =
      OptionSpec.part(
          "optimizer",
          Optimizer.class,
          "The optimizer, with its learning rate (rate) and weight decay (decay).",
          MOMENTUM);

  static final OptionSpec<Integer> EPOCH_COUNT =
      OptionSpec.integer("epochs", 1, 1_000_000, "The number of epochs.").withDefault(200);
  static final OptionSpec<Integer> BATCH_SIZE =
      OptionSpec.integer("batch", 1, 4096, "The batch size.").withUnit("images").withDefault(16);
  static final OptionSpec<Integer> NOMINAL_BATCH_SIZE =
      OptionSpec.integer(
              "nominal-batch",
              1,
              4096,
              "The effective batch size with gradient accumulation; at least one batch is used.")
          .withUnit("images")
          .withDefault(1);
  public static final OptionSpec<Integer> SEED =
      OptionSpec.integer(
              "seed",
              0,
              Integer.MAX_VALUE,
              "The random seed of initialization, shuffling and augmentation.")
          .withDefault(0);
  static final OptionSpec<Double> FINAL_LEARNING_RATE =
      OptionSpec.number(
              "final-rate",
              0,
              1,
              "The fraction of optimizer.rate to which the learning rate decays linearly.")
          .withDefault(0.01);
  static final OptionSpec<Double> WARMUP_EPOCHS =
      OptionSpec.number(
              "warmup-epochs", 0, 1000, "The length of the learning rate warm-up; 0 disables it.")
          .withUnit("epochs")
          .withDefault(3.0);
  static final OptionSpec<Double> WARMUP_BIAS_LEARNING_RATE =
      OptionSpec.number(
              "warmup-bias-rate", 0, 1, "The learning rate of biases at the start of warm-up.")
          .withDefault(0.0);
  public static final OptionSpec<Double> EMA_DECAY =
      OptionSpec.number(
              "ema-decay",
              0,
              1,
              "The decay that the EMA of the weights ramps up to; 0 disables averaging.")
          .withDefault(0.9999);
  public static final OptionSpec<Double> MAX_GRADIENT_NORM =
      OptionSpec.number("max-gradient-norm", 1e-6, 1e9, "The global L2 norm for gradient clipping.")
          .withDefault(10.0);
  static final OptionSpec<Double> MEMORY_LIMIT =
      OptionSpec.number(
              "memory-gb",
              0.01,
              10_000,
              "The memory limit above which a batch is split into micro-batches.")
          .withUnit("GB")
          .withDefaultText("derived from the device's memory");
  static final OptionSpec<Integer> VALIDATION_INTERVAL =
      OptionSpec.integer(
              "validate-every", "The validation interval; the last epoch is always validated.")
          .withUnit("epochs")
          .withDefault(1);
  public static final OptionSpec<Options> TRAIN =
      OptionSpec.section(
          "train",
          "The training hyperparameters.",
          EPOCH_COUNT,
          BATCH_SIZE,
          NOMINAL_BATCH_SIZE,
          SEED,
          FINAL_LEARNING_RATE,
          WARMUP_EPOCHS,
          WARMUP_BIAS_LEARNING_RATE,
          EMA_DECAY,
          MAX_GRADIENT_NORM,
          MEMORY_LIMIT,
          VALIDATION_INTERVAL);

  public static final OptionSpec<Options> AUGMENT =
      OptionSpec.parts(
          "augment", Augmentation.class, "The data augmentations in order, each with its options.");

  public static final List<OptionSpec<?>> OPTIONS =
      List.of(
          BASE,
          SCALE,
          SCALE_FAMILY,
          INPUT_SIZE,
          ModelMetadata.TILE_SIZE,
          BACKBONE,
          NECK,
          HEAD,
          ATTENTION,
          LOSS,
          OPTIMIZER,
          TRAIN,
          AUGMENT);

  private RecipeSchema() {}
}
