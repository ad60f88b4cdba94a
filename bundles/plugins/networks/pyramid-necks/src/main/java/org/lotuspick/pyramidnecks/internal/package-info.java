/// Necks that propagate coarse features to the fine levels. A module is named after its output
/// level, so weights transfer to any level range that contains that module.
package org.lotuspick.pyramidnecks.internal;
