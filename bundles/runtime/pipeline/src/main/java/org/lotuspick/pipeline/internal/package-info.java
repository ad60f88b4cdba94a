/// The stages, one thread each: [SourceStage] reads the source, [InferenceStage] detects instances,
/// [LocalizationStage] computes targets, and one [SinkStage] per sink sends them. A
/// [DropOldestQueue] connects two stages, so a newer frame replaces an older one.
package org.lotuspick.pipeline.internal;
