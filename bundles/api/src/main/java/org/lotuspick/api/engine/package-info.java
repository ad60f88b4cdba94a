/// Graph execution. An [Engine] opens a [EngineSession], which holds the variables in the engine's
/// memory and compiles each graph into a [CompiledGraph] that uses them.
@Export
@Version("2.0.0")
package org.lotuspick.api.engine;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
