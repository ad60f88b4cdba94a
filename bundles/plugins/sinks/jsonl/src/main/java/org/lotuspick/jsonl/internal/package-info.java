/// The sink `jsonl`. It writes the lines that `pick --json` prints, one for each frame.
package org.lotuspick.jsonl.internal;
