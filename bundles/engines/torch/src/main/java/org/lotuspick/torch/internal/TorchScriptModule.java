package org.lotuspick.torch.internal;

import ai.djl.Device;
import ai.djl.MalformedModelException;
import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.pytorch.engine.PtSymbolBlock;
import ai.djl.pytorch.jni.IValueUtils;
import ai.djl.pytorch.jni.JniUtils;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.EngineSession.Counters;

/// A loaded TorchScript function from a list of tensors to a list of tensors.
final class TorchScriptModule implements AutoCloseable {
  private static final Pattern OPERATOR_PATTERN = Pattern.compile("torch\\.\\w+\\(");

  /// `nonzero` returns its result size to the host, and `tensor` copies its values from the host.
  private static final Pattern SYNC_OPERATOR_PATTERN =
      Pattern.compile("torch\\.(nonzero|tensor)\\(");

  private final Counters counters;
  private final Model model;

  /// Compiles a function.
  ///
  /// @param statements statements that read the list `a`, from index 1, and return a list
  TorchScriptModule(List<String> statements) {
    String source = String.join("\n", statements);
    counters =
        new Counters(
            OPERATOR_PATTERN.matcher(source).results().count(),
            SYNC_OPERATOR_PATTERN.matcher(source).results().count());
    // The module holds no tensors, so it runs on the device of its arguments.
    model = Model.newInstance("graph", Device.cpu());
    try {
      model.load(new ByteArrayInputStream(createArchive(statements)));
    } catch (IOException | MalformedModelException e) {
      throw new IllegalStateException("libtorch rejected a generated script", e);
    }
  }

  /// The increments of a session's counters per call. A script has no branches or loops.
  Counters getCounters() {
    return counters;
  }

  /// The results are attached to `resultManager`.
  NDList forward(
      NDManager resultManager, List<NDArray> arguments, EngineSession.ExecutionMode mode) {
    // Both flags are thread-local. The JIT optimizer adds seconds of warm-up and no speedup.
    JniUtils.setGraphExecutorOptimize(false);
    JniUtils.setGradMode(mode == EngineSession.ExecutionMode.TRAIN);
    // DJL attaches the results to the first argument's manager, and packs arguments by name.
    try (NDArray deviceMarker = resultManager.create(new Shape())) {
      NDList inputs = new NDList(deviceMarker);
      inputs.addAll(arguments);
      inputs.forEach(array -> array.setName("a[]"));
      return IValueUtils.forward(
          (PtSymbolBlock) model.getBlock(), inputs, mode != EngineSession.ExecutionMode.INFER);
    }
  }

  @Override
  public void close() {
    model.close();
  }

  /// The minimal archive that libtorch loads: the source, empty constants and an empty module.
  static byte[] createArchive(List<String> statements) throws IOException {
    String source =
        """
        class M(Module):
          def forward(self, a: List[Tensor]) -> List[Tensor]:
        """
            + statements.stream().map(line -> "    " + line + "\n").collect(Collectors.joining());
    Map<String, String> entries =
        Map.of(
            "version", "10\n",
            "constants.pkl", "\200\002).",
            "data.pkl", "\200\002c__torch__\nM\n)\201}b.",
            "code/__torch__.py", source);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, String> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry("m/" + entry.getKey()));
        zip.write(entry.getValue().getBytes(StandardCharsets.ISO_8859_1));
      }
    }
    return bytes.toByteArray();
  }
}
