/// Test support shared by all modules. Depend on it in scope `test`.
@Export
@Version("1.0.0")
package org.lotuspick.testkit;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
