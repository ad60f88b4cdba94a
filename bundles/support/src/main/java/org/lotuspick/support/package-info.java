/// Small utilities that plug-ins and core bundles share: threads and futures, percentiles, the host
/// CPU, and leases that reopen.
@Export
@Version("1.0.0")
package org.lotuspick.support;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
