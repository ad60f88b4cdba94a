/// Optimizer update rules, each defined for one parameter. The trainer applies gradient clipping,
/// the learning rate schedule and the EMA.
package org.lotuspick.optimizers.internal;
