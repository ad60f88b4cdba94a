/// The `onednn` engine, for inference on the CPU. For each input signature a graph is lowered once
/// to an [ExecutionPlan]: a list of oneDNN primitives over one arena. Constant nodes, nodes that
/// depend on a `Nonzero`, and the few ops without a primitive are evaluated in Java by the
/// [ReferenceInterpreter].
package org.lotuspick.onednn.internal;
