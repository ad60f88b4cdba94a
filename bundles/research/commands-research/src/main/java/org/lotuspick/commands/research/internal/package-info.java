/// The commands for data, training and evaluation. Each is a thin wrapper around a core service,
/// and is unavailable only while that service is.
package org.lotuspick.commands.research.internal;
