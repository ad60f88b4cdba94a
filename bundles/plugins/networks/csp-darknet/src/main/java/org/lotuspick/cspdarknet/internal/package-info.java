/// YOLOv5's backbone. Its stage blocks are resolved by name, so each is replaceable.
package org.lotuspick.cspdarknet.internal;
