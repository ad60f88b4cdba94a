/// The `torch` engine. A graph becomes TorchScript source that libtorch runs and differentiates;
/// DJL's arrays serve only as handles, because DJL's own arithmetic frees memory that autograd
/// still reads.
package org.lotuspick.torch.internal;
