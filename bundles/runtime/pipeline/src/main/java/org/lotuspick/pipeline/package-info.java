/// [PipelineService] starts a pipeline from a [PipelineConfig] and reports its [PipelineStatus].
@Export
@Version("1.0.0")
package org.lotuspick.pipeline;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
