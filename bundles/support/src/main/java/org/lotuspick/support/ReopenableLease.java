package org.lotuspick.support;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.part.Lease;

/// A resource created by a part. It is released when the part's bundle stops, and lazily recreated
/// on the next access. Not thread-safe.
public final class ReopenableLease<T> implements AutoCloseable {
  private final Supplier<Lease<T>> leaseFactory;
  private @Nullable Lease<T> lease;

  /// @param leaseFactory leases the part and creates the resource
  public ReopenableLease(Supplier<Lease<T>> leaseFactory) {
    this.leaseFactory = leaseFactory;
  }

  /// Returns the resource, creating it if necessary.
  ///
  /// @throws BadInputException if the part is missing or cannot open the resource
  public T get() {
    releaseIfRevoked();
    if (lease == null) {
      lease = leaseFactory.get();
    }
    return lease.part();
  }

  /// Releases the resource if its bundle is stopping, and returns whether it did.
  public boolean releaseIfRevoked() {
    boolean revoked = lease != null && lease.isRevoked();
    if (revoked) {
      close();
    }
    return revoked;
  }

  @Override
  public void close() {
    Lease<T> currentLease = lease;
    lease = null;
    if (currentLease != null) {
      currentLease.close();
    }
  }
}
