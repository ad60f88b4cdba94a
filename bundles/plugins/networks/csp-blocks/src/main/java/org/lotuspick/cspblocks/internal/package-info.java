/// YOLOv5's building blocks. Backbones and necks use them unless a recipe selects others.
package org.lotuspick.cspblocks.internal;
