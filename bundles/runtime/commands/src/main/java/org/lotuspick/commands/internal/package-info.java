/// The commands of both distributions. Each is a thin wrapper over a core service, and is
/// unavailable only while that service is.
package org.lotuspick.commands.internal;
