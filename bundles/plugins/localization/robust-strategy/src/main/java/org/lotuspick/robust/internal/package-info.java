/// The default strategy. All three steps use a stalk's [Centerline], and measure in fruit radii or
/// meters, so that they are independent of distance and image resolution.
package org.lotuspick.robust.internal;
