/// A simulated lotus pond as a frame source, with color, noisy depth and ground truth. The output
/// is deterministic for a given seed.
package org.lotuspick.pond.internal;
