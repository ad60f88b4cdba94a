/// The engine on ONNX Runtime. It translates tensor graphs to ONNX, and also runs ONNX files in
/// LotusPick's and Ultralytics' layouts, whose outputs it converts to a detector's candidates.
package org.lotuspick.onnxruntime.internal;
