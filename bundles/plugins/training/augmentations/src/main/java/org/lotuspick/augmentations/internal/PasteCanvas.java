package org.lotuspick.augmentations.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;

/// A copy of a sample onto which object crops are pasted.
final class PasteCanvas {
  private final Image canvas;
  private final double maxOcclusion;
  private List<PastedObject> objects;

  /// An object, and the fraction of its area that is not occluded by pasted crops.
  private record PastedObject(Label label, double visibleFraction) {}

  /// @param maxOcclusion the maximum fraction of an object with a polygon that all crops may
  ///   occlude
  PasteCanvas(Sample sample, double maxOcclusion) {
    Image image = sample.image();
    this.canvas = new Image(image.width(), image.height(), image.rgb().clone());
    this.maxOcclusion = maxOcclusion;
    this.objects = sample.labels().stream().map(label -> new PastedObject(label, 1)).toList();
  }

  Sample toSample() {
    return new Sample(canvas, objects.stream().map(PastedObject::label).toList());
  }

  /// Pastes the labeled pixels of `crop`, unless an object would exceed `maxOcclusion`.
  ///
  /// @return whether the crop was pasted
  boolean tryPaste(Sample crop, int left, int top) {
    List<Label> addedLabels =
        crop.transformLabels(Affine.shift(left, top), canvas.width(), canvas.height());
    Mask pastedMask =
        Mask.computeUnion(
            addedLabels.stream()
                .map(label -> AdjacentObjectGrouper.rasterizeLabel(label, canvas))
                .toList());
    Box bounds = pastedMask.computeBounds();
    List<PastedObject> updatedObjects = new ArrayList<>();
    for (PastedObject object : objects) {
      PastedObject updatedObject =
          object.label().box().intersection(bounds) > 0
              ? applyOcclusion(object, pastedMask)
              : object;
      if (updatedObject.visibleFraction() < 1 - maxOcclusion) {
        return false;
      }
      updatedObjects.add(updatedObject);
    }
    addedLabels.forEach(label -> updatedObjects.add(new PastedObject(label, 1)));
    objects = updatedObjects;
    Image sourceImage = crop.image();
    pastedMask.forEachRun((y, x1, x2) ->
        System.arraycopy(
            sourceImage.rgb(),
            3 * ((y - top) * sourceImage.width() + x1 - left),
            canvas.rgb(),
            3 * (y * canvas.width() + x1),
            3 * (x2 - x1)));
    return true;
  }

  private PastedObject applyOcclusion(PastedObject object, Mask pastedMask) {
    Label label = object.label();
    Mask originalMask = AdjacentObjectGrouper.rasterizeLabel(label, canvas);
    Mask visibleMask = originalMask.minus(pastedMask);
    if (visibleMask.equals(originalMask)) {
      return object;
    }
    // Without a polygon, the bounding box of the visible remainder is unknown.
    return label.region() == null
        ? new PastedObject(label, 0)
        : new PastedObject(
            Label.of(label.classIndex(), Region.of(visibleMask)),
            object.visibleFraction() * visibleMask.computeArea() / originalMask.computeArea());
  }
}
