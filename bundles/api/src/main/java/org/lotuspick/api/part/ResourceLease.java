package org.lotuspick.api.part;

import java.util.function.Consumer;

/// A resource created by a leased part. Closing it also closes `parentLease`.
record ResourceLease<S>(S part, Consumer<S> closeAction, Lease<?> parentLease) implements Lease<S> {
  @Override
  public boolean isRevoked() {
    return parentLease.isRevoked();
  }

  @Override
  public void close() {
    try (parentLease) {
      closeAction.accept(part);
    }
  }
}
