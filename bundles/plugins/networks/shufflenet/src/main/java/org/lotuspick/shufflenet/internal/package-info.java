/// A backbone for low-power CPUs, compatible with torchvision's weight files. Its `width` option
/// sets its channel counts: the recipe's `scale` applies only to the neck and head.
package org.lotuspick.shufflenet.internal;
