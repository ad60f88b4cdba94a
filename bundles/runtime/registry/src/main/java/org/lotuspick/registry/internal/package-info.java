/// The `PluginRegistry` service. It tracks the service registry, and blocks a stopping bundle until
/// the leases on its parts are closed.
package org.lotuspick.registry.internal;
