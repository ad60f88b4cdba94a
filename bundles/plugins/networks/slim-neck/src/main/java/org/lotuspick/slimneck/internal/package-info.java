/// The slim neck's blocks (Li et al., 2022). They compute half of the output channels with a dense
/// convolution and the other half with a depthwise one.
package org.lotuspick.slimneck.internal;
