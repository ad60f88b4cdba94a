/// The training loop, with its data loader, graphs, validation and checkpoints.
package org.lotuspick.training.internal;
