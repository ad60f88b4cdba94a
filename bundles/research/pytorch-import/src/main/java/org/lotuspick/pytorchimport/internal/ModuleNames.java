package org.lotuspick.pytorchimport.internal;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Maps a submodule of a checkpoint to a segment of our module path.
final class ModuleNames {
  /// A pattern over `ParentType:submodule`, and the segment, which is empty if the path stays.
  private static final List<Map.Entry<String, String>> RULES =
      List.of(
          Map.entry("(?:DW)?Conv:(?:conv|act)|PSABlock:attn|SPPF:m", ""),
          Map.entry("(?:DW)?Conv:bn", "norm"),
          Map.entry("Bottleneck:cv1", "first"),
          Map.entry("Bottleneck:cv2", "second"),
          Map.entry("(?:C3k?|SPPF|Proto(?:26)?):cv1", "enter"),
          Map.entry("C3k?:cv2", "bypass"),
          Map.entry("(?:C3k?|Proto(?:26)?):cv3|SPPF:cv2", "leave"),
          Map.entry("C3k?:m\\.(\\d+)", "unit$1"),
          Map.entry("(?:C2f|C3k2|C2PSA):cv1", "split"),
          Map.entry("(?:C2f|C3k2|C2PSA):cv2", "gather"),
          Map.entry("(?:C2f|C3k2):m\\.(\\d+)(?:\\.0)?", "chain$1"),
          Map.entry("C3k2:m\\.(\\d+)\\.1", "chain$1.psa"),
          Map.entry("C2PSA:m\\.(\\d+)", "layer$1"),
          Map.entry("PSABlock:ffn\\.0", "expand"),
          Map.entry("PSABlock:ffn\\.1", "reduce"),
          Map.entry("Attention:qkv", "qkv"),
          Map.entry("Attention:pe", "position"),
          Map.entry("Attention:proj", "output"),
          Map.entry("Segment(?:26)?:proto", "prototypes"),
          Map.entry("Proto(?:26)?:upsample", "up"),
          Map.entry("Proto(?:26)?:cv2", "refine"),
          Map.entry("Proto26:feat_refine\\.0", "p4.lateral"),
          Map.entry("Proto26:feat_refine\\.1", "p5.lateral"),
          Map.entry("Proto26:feat_fuse", "fuse"));

  /// Groups: the level's index, for YOLOv5's single convolution; or the branch, the level's index
  /// and the layer.
  private static final Pattern HEAD_PATTERN =
      Pattern.compile(
          "(?:Detect|Segment(?:26)?):(?:m\\.([0-2])|(?:one2one_)?cv([2-4])\\.([0-2])\\.(2|[01](?:\\.[01])?))");

  private static final List<String> BRANCH_NAMES = List.of("box", "class", "mask");
  private static final List<String> BRANCH_LAYER_NAMES = List.of("first", "second", "last");

  private ModuleNames() {}

  /// Empty if no stock `parentType` has that submodule.
  ///
  /// @param submoduleName dotted through any containers, such as `m.0`
  static Optional<String> mapSubmodule(String parentType, String submoduleName) {
    String key = parentType + ":" + submoduleName;
    Matcher head = HEAD_PATTERN.matcher(key);
    if (!head.matches()) {
      return RULES.stream()
          .filter(rule -> key.matches(rule.getKey()))
          .findFirst()
          .map(rule -> key.replaceFirst("^(?:" + rule.getKey() + ")$", rule.getValue()));
    }
    if (head.group(1) != null) {
      return Optional.of("p" + (3 + Integer.parseInt(head.group(1))));
    }
    String layer = head.group(4);
    return Optional.of(
        "p%d.%s.%s%s"
            .formatted(
                3 + Integer.parseInt(head.group(3)),
                BRANCH_NAMES.get(Integer.parseInt(head.group(2)) - 2),
                BRANCH_LAYER_NAMES.get(layer.charAt(0) - '0'),
                layer.endsWith(".0") ? "-depthwise" : ""));
  }
}
