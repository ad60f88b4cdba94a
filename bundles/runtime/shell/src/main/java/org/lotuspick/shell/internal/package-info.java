/// The console and the bridge from commands to Gogo. One [ShellSession] serves a terminal, a
/// script, a pipe, a socket or a single command line.
package org.lotuspick.shell.internal;
