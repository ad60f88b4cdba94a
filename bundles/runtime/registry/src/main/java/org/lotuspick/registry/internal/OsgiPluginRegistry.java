package org.lotuspick.registry.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.part.Role;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.util.tracker.ServiceTracker;

/// Tracks every service that has a part name and a role interface. A part is instantiated when it
/// is first leased, so listing loads no native library.
@Component(immediate = true)
public final class OsgiPluginRegistry implements PluginRegistry {
  private static final Duration REVOKE_TIMEOUT = Duration.ofSeconds(5);

  private final BundleContext context;
  private final ServiceTracker<Object, PluginRegistration> tracker;

  @Activate
  public OsgiPluginRegistry(BundleContext context) throws InvalidSyntaxException {
    this.context = context;
    tracker =
        new ServiceTracker<>(
            context, context.createFilter("(" + PluginRegistration.NAME_PROPERTY + "=*)"), null) {
          @Override
          public PluginRegistration addingService(ServiceReference<Object> serviceReference) {
            return new PluginRegistration(
                serviceReference, findRoles(serviceReference), new LeaseCounter());
          }

          // Runs on the thread that stops the bundle, before the component is deactivated.
          @Override
          public void removedService(
              ServiceReference<Object> serviceReference, PluginRegistration registration) {
            registration.leaseCounter().revokeAndAwait(REVOKE_TIMEOUT);
          }
        };
    tracker.open();
  }

  @Deactivate
  void close() {
    tracker.close();
  }

  @Override
  public List<PluginInfo> listParts() {
    return tracker.getTracked().values().stream()
        .flatMap(PluginRegistration::streamPluginInfos)
        .sorted(Comparator.comparing(PluginInfo::role).thenComparing(PluginInfo::name))
        .toList();
  }

  @Override
  public List<Class<?>> listRoles() {
    return tracker.getTracked().values().stream()
        .flatMap(registration -> registration.roles().stream())
        .distinct()
        .toList();
  }

  /// If two parts have the same `name`, the one with the higher service ranking is used.
  @Override
  public <T> Lease<T> acquireLease(Class<T> role, String name) {
    for (PluginRegistration registration : tracker.getTracked().values()) {
      if (registration.roles().contains(role) && registration.getName().equals(name)) {
        Optional<Lease<T>> lease = registration.tryAcquireLease(role, context);
        if (lease.isPresent()) {
          return lease.get();
        }
      }
    }
    List<String> otherNames =
        listNames(role).stream().filter(otherName -> !otherName.equals(name)).toList();
    throw new PluginNotFoundException(PluginRegistry.getRoleName(role), name, otherNames);
  }

  @Override
  public Map<String, Object> getProperties(Class<?> role, String name) {
    return tracker.getTracked().values().stream()
        .filter(part -> part.roles().contains(role) && part.getName().equals(name))
        .findFirst()
        .map(part -> FrameworkUtil.asMap(part.serviceReference().getProperties()))
        .orElse(Map.of());
  }

  private static List<Class<?>> findRoles(ServiceReference<?> serviceReference) {
    List<Class<?>> roles = new ArrayList<>();
    for (String interfaceName : (String[]) serviceReference.getProperty(Constants.OBJECTCLASS)) {
      try {
        Class<?> type = serviceReference.getBundle().loadClass(interfaceName);
        if (type.isAnnotationPresent(Role.class)) {
          roles.add(type);
        }
      } catch (ClassNotFoundException _) {
        // An interface that the bundle cannot load is not one of the part's roles.
      }
    }
    return roles;
  }
}
