/// Files: the overwrite policy, format versions, directories, CSV and YAML. Recipes, studies, the
/// robot's configuration and `--set` share one YAML parser, so a value has the same meaning in
/// each.
@Export
@Version("1.0.0")
package org.lotuspick.support.io;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
