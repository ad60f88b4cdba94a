/// The SLF4J provider. It writes each event to standard error and to the current job's log file,
/// each of which has its own level.
package org.lotuspick.logging.internal;
