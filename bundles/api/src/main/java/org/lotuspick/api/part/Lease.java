package org.lotuspick.api.part;

import java.util.function.Consumer;
import java.util.function.Function;
import org.osgi.annotation.versioning.ProviderType;

/// A lease on a part. No object created by the part may be retained after the lease is closed, or
/// its bundle could not be unloaded.
@ProviderType
public interface Lease<T> extends AutoCloseable {
  /// The part, which is valid until the lease is closed.
  T part();

  /// Whether the part's bundle is stopping and waits for this lease to be closed.
  boolean isRevoked();

  @Override
  void close();

  /// Opens a resource of the part, such as a stream, and keeps the part leased until the resource
  /// is closed. It takes ownership of this lease, even if it throws.
  ///
  /// @param options rejected after opening if they contain a key that the part did not read
  default <S> Lease<S> open(
      Function<T, S> resourceFactory, Consumer<S> closeAction, Options options) {
    Lease<?> leaseToClose = this;
    try {
      Lease<S> resourceLease =
          new ResourceLease<>(resourceFactory.apply(part()), closeAction, this);
      leaseToClose = resourceLease;
      options.rejectUnknown();
      return resourceLease;
    } catch (RuntimeException | Error e) {
      leaseToClose.close();
      throw e;
    }
  }
}
