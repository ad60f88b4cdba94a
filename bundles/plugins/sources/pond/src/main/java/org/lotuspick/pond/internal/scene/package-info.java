/// The plant models and scene generators of the lotus pond. Lengths are in meters, z is up, and the
/// water surface is at z = 0.
package org.lotuspick.pond.internal.scene;
