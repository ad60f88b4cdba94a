package org.lotuspick.data;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.support.geometry.ObjectSizeThresholds;

/// Image and label counts of a dataset or one split. Classes without labels are omitted.
///
/// @param background the number of images without labels
/// @param instances the object count per class, including difficult objects but not crowds
/// @param outlined the number of instances that have a mask
/// @param voids the number of void regions, which are ignored for every class
/// @param boxScales the object count per class and size bin, by box area
/// @param maskScales the object count per class and size bin, by mask area
public record DatasetStatistics(
    int images,
    int background,
    Map<String, Integer> instances,
    int outlined,
    Map<String, Integer> difficult,
    Map<String, Integer> crowds,
    int voids,
    Map<String, Map<String, Integer>> boxScales,
    Map<String, Map<String, Integer>> maskScales) {
  public static DatasetStatistics of(List<String> classNames, List<Example> examples) {
    Map<Label.Kind, Map<Integer, Integer>> countsByKind = new EnumMap<>(Label.Kind.class);
    Map<Integer, Map<String, Integer>> boxBinsByClass = new TreeMap<>();
    Map<Integer, Map<String, Integer>> maskBinsByClass = new TreeMap<>();
    for (Example example : examples) {
      double imageArea = (double) example.width() * example.height();
      for (Label label : example.marks()) {
        countsByKind
            .computeIfAbsent(label.kind(), _ -> new TreeMap<>())
            .merge(label.classIndex(), 1, Integer::sum);
        if (label.kind() == Label.Kind.OBJECT || label.kind() == Label.Kind.DIFFICULT) {
          String boxBin = ObjectSizeThresholds.BOXES.findBinName(label.box().area() / imageArea);
          incrementBin(boxBinsByClass, label, boxBin);
          if (label.region() != null) {
            incrementBin(
                maskBinsByClass, label, getMaskBinName(label.box(), label.region(), imageArea));
          }
        }
      }
    }
    Map<String, Integer> instances = new LinkedHashMap<>();
    boxBinsByClass.forEach(
        (classIndex, binCounts) -> instances.put(classNames.get(classIndex), sumCounts(binCounts)));
    return new DatasetStatistics(
        examples.size(),
        (int) examples.stream().filter(example -> example.marks().isEmpty()).count(),
        instances,
        maskBinsByClass.values().stream().mapToInt(DatasetStatistics::sumCounts).sum(),
        keyByClassName(classNames, countsByKind.getOrDefault(Label.Kind.DIFFICULT, Map.of())),
        keyByClassName(classNames, countsByKind.getOrDefault(Label.Kind.CROWD, Map.of())),
        sumCounts(countsByKind.getOrDefault(Label.Kind.VOID, Map.of())),
        keyByClassName(classNames, boxBinsByClass),
        keyByClassName(classNames, maskBinsByClass));
  }

  public static int sumCounts(Map<?, Integer> counts) {
    return counts.values().stream().mapToInt(Integer::intValue).sum();
  }

  /// The exact area is expensive, so it is computed only if the estimate is near a bin boundary.
  private static String getMaskBinName(Box box, Region region, double imageArea) {
    ObjectSizeThresholds thresholds = ObjectSizeThresholds.MASKS;
    if (box.area() / imageArea < thresholds.minMediumFraction()) {
      return thresholds.findBinName(0);
    }
    double areaFraction = region.estimateArea() / imageArea;
    String binName = thresholds.findBinName(areaFraction * 0.9);
    return binName.equals(thresholds.findBinName(areaFraction * 1.1))
        ? binName
        : thresholds.findBinName(region.computeArea() / imageArea);
  }

  private static void incrementBin(
      Map<Integer, Map<String, Integer>> binsByClass, Label label, String binName) {
    binsByClass
        .computeIfAbsent(label.classIndex(), _ -> createEmptyBins())
        .merge(binName, 1, Integer::sum);
  }

  private static Map<String, Integer> createEmptyBins() {
    Map<String, Integer> binCounts = new LinkedHashMap<>();
    ObjectSizeThresholds.BIN_NAMES.forEach(name -> binCounts.put(name, 0));
    return binCounts;
  }

  private static <T> Map<String, T> keyByClassName(
      List<String> classNames, Map<Integer, T> valuesByIndex) {
    Map<String, T> valuesByName = new LinkedHashMap<>();
    valuesByIndex.forEach(
        (classIndex, value) -> valuesByName.put(classNames.get(classIndex), value));
    return valuesByName;
  }
}
