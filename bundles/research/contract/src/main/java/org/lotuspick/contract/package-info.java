/// Tools for plug-in authors. [ContractTestRunner] tests any installed part against its role's
/// contract, and [PluginProjectGenerator] generates a project whose build runs that test.
@Export
@Version("1.0.0")
package org.lotuspick.contract;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
