/// Random transforms of training samples: compositing (mosaic, copy-paste), geometric, photometric
/// and blur. Each is a separate part, selected by name in a recipe's `augment` section.
package org.lotuspick.augmentations.internal;
