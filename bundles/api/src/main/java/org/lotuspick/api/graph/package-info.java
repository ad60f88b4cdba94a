/// Networks, losses and optimizer steps as computation graphs. A part calls [Tensor] methods once,
/// which records an immutable [Graph] of [Op]s; complexity counting, training, inference and
/// serialization all use that graph.
@Export
@Version("1.2.0")
package org.lotuspick.api.graph;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
