/// ResNet-18 and ResNet-50, compatible with torchvision's weight files. Their channel counts are
/// fixed: the recipe's `scale` applies only to the neck and head.
package org.lotuspick.resnet.internal;
