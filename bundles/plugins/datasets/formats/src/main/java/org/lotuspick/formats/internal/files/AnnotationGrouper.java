package org.lotuspick.formats.internal.files;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;

/// Groups the shapes of one image: those with the same class and group id form one object.
public final class AnnotationGrouper {
  private record GroupKey(String className, String id) {}

  private final Map<GroupKey, List<NamedAnnotation>> annotationsByGroup = new LinkedHashMap<>();

  /// Adds one shape.
  ///
  /// @param groupId empty for an ungrouped shape
  public void addAnnotation(NamedAnnotation annotation, String groupId) {
    String id = groupId.isEmpty() ? "#" + annotationsByGroup.size() : groupId;
    annotationsByGroup
        .computeIfAbsent(
            new GroupKey(ClassNames.toKey(annotation.className()), id), _ -> new ArrayList<>())
        .add(annotation);
  }

  /// Returns one annotation per object.
  public List<NamedAnnotation> mergeGroups() {
    return annotationsByGroup.values().stream().map(AnnotationGrouper::mergeAnnotations).toList();
  }

  /// A rectangle that matches the polygons' bounds is their bounding box, and is not merged in.
  private static NamedAnnotation mergeAnnotations(List<NamedAnnotation> annotations) {
    NamedAnnotation firstAnnotation = annotations.getFirst();
    if (annotations.size() == 1) {
      return firstAnnotation;
    }
    List<Label> shapes = annotations.stream().map(NamedAnnotation::shape).toList();
    List<Region> regions = new ArrayList<>();
    shapes.forEach(shape -> Optional.ofNullable(shape.region()).ifPresent(regions::add));
    if (regions.isEmpty()) {
      Box box = shapes.stream().map(Label::box).reduce(firstAnnotation.shape().box(), Box::union);
      return firstAnnotation.withShape(new Label(0, box, null, firstAnnotation.shape().kind()));
    }
    Box regionBounds = Region.computeUnion(regions).computeBounds();
    shapes.stream()
        .filter(shape -> shape.region() == null && shape.box().iou(regionBounds) < 0.5)
        .forEach(shape -> regions.add(Region.of(shape.box())));
    return firstAnnotation.withShape(
        Label.of(0, Region.computeUnion(regions)).as(firstAnnotation.shape().kind()));
  }
}
