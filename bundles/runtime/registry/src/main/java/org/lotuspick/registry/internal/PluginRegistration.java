package org.lotuspick.registry.internal;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.part.PluginRegistry;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/// The service registration of a part, which implements one or more roles.
record PluginRegistration(
    ServiceReference<?> serviceReference, List<Class<?>> roles, LeaseCounter leaseCounter) {
  static final String NAME_PROPERTY = Part.PREFIX_ + "name";

  String getName() {
    return String.valueOf(serviceReference.getProperty(NAME_PROPERTY));
  }

  Stream<PluginRegistry.PluginInfo> streamPluginInfos() {
    String summary = String.valueOf(serviceReference.getProperty(Part.PREFIX_ + "summary"));
    return Stream.ofNullable(serviceReference.getBundle())
        .flatMap(bundle ->
            roles.stream()
                .map(role ->
                    new PluginRegistry.PluginInfo(
                        PluginRegistry.getRoleName(role),
                        getName(),
                        summary,
                        bundle.getSymbolicName(),
                        bundle.getVersion().toString())));
  }

  /// Returns empty if the part is revoked or its component cannot be created.
  <T> Optional<Lease<T>> tryAcquireLease(Class<T> role, BundleContext context) {
    if (!leaseCounter.tryAcquire()) {
      return Optional.empty();
    }
    T part = null;
    try {
      part = role.cast(context.getService(serviceReference));
    } finally {
      if (part == null) {
        leaseCounter.release();
      }
    }
    return Optional.ofNullable(part).map(service -> createLease(service, context));
  }

  private <T> Lease<T> createLease(T part, BundleContext context) {
    AtomicBoolean closed = new AtomicBoolean();
    return new Lease<>() {
      @Override
      public T part() {
        return part;
      }

      @Override
      public boolean isRevoked() {
        return leaseCounter.isRevoked();
      }

      @Override
      public void close() {
        if (!closed.getAndSet(true)) {
          try {
            context.ungetService(serviceReference);
          } finally {
            leaseCounter.release();
          }
        }
      }
    };
  }
}
