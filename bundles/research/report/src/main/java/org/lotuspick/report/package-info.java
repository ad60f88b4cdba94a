/// Reports. [ReportWriter] reads a directory as [ReportData], builds sections of tables, charts and
/// images, and writes one self-contained HTML page without scripts.
@Export
@Version("1.0.0")
package org.lotuspick.report;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
