/// Decodes video files with FFmpeg: color only, with display rotation applied, each frame once.
package org.lotuspick.video.internal;
