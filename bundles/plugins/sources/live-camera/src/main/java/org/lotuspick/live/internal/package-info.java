/// A frame source for a live RealSense camera. Its driver runs in a child process, so a driver
/// crash or hang affects only the stream.
package org.lotuspick.live.internal;
