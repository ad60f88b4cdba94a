package org.lotuspick.support.geometry;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.lotuspick.api.vision.Box;

/// A spatial hash of boxes. It keeps the cost of neighbor searches linear in a frame's instances.
public final class BoxIndex<T> {
  /// In pixels. It bounds the number of cells that a large query visits among tiny boxes.
  private static final double MIN_CELL_SIZE = 16;

  private record Entry<T>(int index, Box box, T item) {}

  private final Map<Long, List<Entry<T>>> entriesByCell = new HashMap<>();
  private final double cellSize;

  /// @param boxFunction called once for each item
  public BoxIndex(List<T> items, Function<T, Box> boxFunction) {
    List<Entry<T>> entries =
        IntStream.range(0, items.size())
            .mapToObj(i -> new Entry<>(i, boxFunction.apply(items.get(i)), items.get(i)))
            .toList();
    // With the root mean square box size, each box covers a few cells on average.
    double meanSquaredSize =
        entries.stream()
            .mapToDouble(entry -> Math.pow(Math.max(entry.box.width(), entry.box.height()), 2))
            .average()
            .orElse(0);
    cellSize = Math.max(MIN_CELL_SIZE, Math.sqrt(meanSquaredSize));
    for (Entry<T> entry : entries) {
      forEachCell(
          entry.box, key -> entriesByCell.computeIfAbsent(key, _ -> new ArrayList<>()).add(entry));
    }
  }

  /// The items whose boxes overlap or touch `box`, in insertion order.
  public List<T> findOverlapping(Box box) {
    Map<Integer, T> itemsByIndex = new TreeMap<>();
    if (!entriesByCell.isEmpty()) {
      forEachCell(
          box,
          key -> {
            for (Entry<T> entry : entriesByCell.getOrDefault(key, List.of())) {
              if (entry.box.x1() <= box.x2()
                  && box.x1() <= entry.box.x2()
                  && entry.box.y1() <= box.y2()
                  && box.y1() <= entry.box.y2()) {
                itemsByIndex.put(entry.index, entry.item);
              }
            }
          });
    }
    return List.copyOf(itemsByIndex.values());
  }

  private void forEachCell(Box box, LongConsumer action) {
    for (long row = toCell(box.y1()); row <= toCell(box.y2()); row++) {
      for (long column = toCell(box.x1()); column <= toCell(box.x2()); column++) {
        action.accept(row * 1_000_003 + column);
      }
    }
  }

  private long toCell(double coordinate) {
    return (long) Math.floor(coordinate / cellSize);
  }
}
