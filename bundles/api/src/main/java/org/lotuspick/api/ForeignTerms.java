package org.lotuspick.api;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/// Maps the terms of Ultralytics, PyTorch and other shells to LotusPick's, for error messages only.
final class ForeignTerms {
  /// Each line has terms, a colon, and their equivalents: dotted keys, flags without dashes,
  /// commands or parts. Terms are in lower case, without hyphens and underscores.
  private static final String TABLE =
      """
      lr lr0 learningrate baselr: optimizer.rate
      lrf finallr: train.final-rate
      weightdecay wd: optimizer.decay
      momentum beta1 betas: optimizer.momentum
      optim: optimizer
      adam: adamw
      epochs maxepochs numepochs: epochs train.epochs
      batch batchsize bs: batch train.batch
      nbs accumulate accumulategradbatches: train.nominal-batch
      seed: train.seed
      warmup warmupepochs: train.warmup-epochs
      warmupbiaslr: train.warmup-bias-rate
      ema emadecay: train.ema-decay
      clipgrad clipgradnorm clipnorm gradclip gradientclipval maxgradnorm maxnorm: train.max-gradient-norm
      valinterval valperiod checkvaleverynepoch: train.validate-every
      box: loss.gains.box
      cls: class loss.gains.class
      obj: objectness loss.gains.objectness
      dfl: distribution loss.gains.distribution
      imgsz img imgsize imagesize inputsize: size
      widthmultiple depthmultiple: scale
      nm: head.prototypes
      npr: head.prototype-width
      conf confthres confthreshold scorethreshold: confidence
      iou iouthres iouthreshold nms nmsiou nmsthreshold: nms-iou nmsIou
      maxdet: max-detections
      half amp fp16: precision
      gpu gpus accelerator: device
      weights checkpoint ckpt: model
      model pretrained checkpoint ckpt: weights
      project name output outputdir savedir: out
      dataset: data
      savetxt: save
      format: to
      classes names: fruit data.classes
      augmentation augmentations transforms: augment
      mosaic: augment.mosaic.chance
      closemosaic: until augment.mosaic.until
      fliplr hflip horizontalflip randomhorizontalflip: flip augment.flip.chance
      hsvh: hue hsv augment.hsv.hue
      hsvs: saturation hsv augment.hsv.saturation
      hsvv: value hsv augment.hsv.value
      colorjitter: hsv
      degrees: affine augment.affine.degrees
      translate: affine augment.affine.translate
      copypaste: copy-paste augment.copy-paste.chance
      p prob probability: chance
      fps framerate: rate source.rate
      quit q bye logout: exit
      val validate evaluate test: eval
      detect segment infer inference: predict
      fit: train
      benchmark: bench
      info summary: describe
      checks: doctor
      version: --version
      """;

  private ForeignTerms() {}

  static List<String> listEquivalents(String term) {
    String normalizedTerm = term.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    return TABLE
        .lines()
        .map(line -> line.split(": ", 2))
        .filter(columns -> List.of(columns[0].split(" ")).contains(normalizedTerm))
        .flatMap(columns -> Stream.of(columns[1].split(" ")))
        .toList();
  }
}
