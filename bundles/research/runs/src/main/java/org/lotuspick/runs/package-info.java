/// The records that runs, evaluations and studies store, and the directories that hold them.
/// Training and studies write them; reports only read them.
@Export
@Version("1.0.0")
package org.lotuspick.runs;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
