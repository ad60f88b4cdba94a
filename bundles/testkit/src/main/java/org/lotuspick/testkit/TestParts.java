package org.lotuspick.testkit;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.lotuspick.api.engine.EngineCapabilities;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.part.PluginRegistry.PluginInfo;
import org.lotuspick.api.part.Role;

/// A [PluginRegistry] implementation that needs no OSGi framework.
public final class TestParts implements PluginRegistry {
  private record Registration(
      Class<?> role,
      String name,
      String summary,
      Class<?> type,
      Supplier<?> partSupplier,
      AtomicBoolean revoked) {}

  private final List<Registration> registrations = new CopyOnWriteArrayList<>();
  private final AtomicInteger openLeaseCount = new AtomicInteger();

  private TestParts() {}

  /// Registers `parts`, whose classes must be annotated with [Part].
  public static TestParts of(Object... parts) {
    TestParts registry = new TestParts();
    for (Object part : parts) {
      registry.registerPart(part.getClass(), () -> part);
    }
    return registry;
  }

  /// Registers every part of this module and its dependencies.
  ///
  /// @param services the constructor arguments of the parts, other than [PluginRegistry]
  public static TestParts fromClassPath(Object... services) {
    TestParts registry = new TestParts();
    List<Object> dependencies = Stream.concat(Stream.of(services), Stream.of(registry)).toList();
    PluginClassScanner.findPartClasses()
        .forEach(type -> registry.registerPart(type, () -> createInstance(type, dependencies)));
    return registry;
  }

  /// Registers `part`, such as a lambda, replacing any with the same `role` and `name`.
  public <T> TestParts addPart(Class<T> role, String name, T part) {
    removePart(role, name);
    registrations.add(
        new Registration(role, name, name, part.getClass(), () -> part, new AtomicBoolean()));
    return this;
  }

  /// Unregisters a part and revokes its leases, as stopping its bundle does, but without waiting.
  public void removePart(Class<?> role, String name) {
    findRegistration(role, name)
        .ifPresent(registration -> {
          registrations.remove(registration);
          registration.revoked().set(true);
        });
  }

  /// The number of leases that have not been closed.
  public int getOpenLeaseCount() {
    return openLeaseCount.get();
  }

  @Override
  public List<PluginInfo> listParts() {
    return registrations.stream()
        .map(registration ->
            new PluginInfo(
                PluginRegistry.getRoleName(registration.role()),
                registration.name(),
                registration.summary(),
                "test",
                "0.0.0"))
        .sorted(Comparator.comparing(PluginInfo::role).thenComparing(PluginInfo::name))
        .toList();
  }

  @Override
  public List<Class<?>> listRoles() {
    return registrations.stream().<Class<?>>map(Registration::role).distinct().toList();
  }

  @Override
  public <T> Lease<T> acquireLease(Class<T> role, String name) {
    Registration registration =
        findRegistration(role, name)
            .orElseThrow(() ->
                new PluginNotFoundException(
                    PluginRegistry.getRoleName(role), name, listNames(role)));
    T part = role.cast(registration.partSupplier().get());
    openLeaseCount.incrementAndGet();
    return new Lease<>() {
      @Override
      public T part() {
        return part;
      }

      @Override
      public boolean isRevoked() {
        return registration.revoked().get();
      }

      @Override
      public void close() {
        openLeaseCount.decrementAndGet();
      }
    };
  }

  /// Only those of [EngineCapabilities].
  @Override
  public Map<String, Object> getProperties(Class<?> role, String name) {
    String prefix = EngineCapabilities.PREFIX_;
    return findRegistration(role, name)
        .map(registration -> registration.type().getAnnotation(EngineCapabilities.class))
        .map(engine ->
            Map.<String, Object>ofEntries(
                Map.entry(prefix + "training", engine.training()),
                Map.entry(prefix + "cpuPriority", engine.cpuPriority()),
                Map.entry(prefix + "gpuPriority", engine.gpuPriority()),
                Map.entry(prefix + "int8", engine.int8()),
                Map.entry(prefix + "bf16", engine.bf16())))
        .orElse(Map.of());
  }

  private Optional<Registration> findRegistration(Class<?> role, String name) {
    return registrations.stream()
        .filter(
            registration -> registration.role().equals(role) && registration.name().equals(name))
        .findFirst();
  }

  private void registerPart(Class<?> type, Supplier<?> partSupplier) {
    Part annotation =
        requireNonNull(type.getAnnotation(Part.class), type + " is not annotated with @Part");
    for (Class<?> currentType = type;
        currentType != null;
        currentType = currentType.getSuperclass()) {
      for (Class<?> role : currentType.getInterfaces()) {
        if (role.isAnnotationPresent(Role.class)
            && findRegistration(role, annotation.name()).isEmpty()) {
          registrations.add(
              new Registration(
                  role,
                  annotation.name(),
                  annotation.summary(),
                  type,
                  partSupplier,
                  new AtomicBoolean()));
        }
      }
    }
  }

  private static Object createInstance(Class<?> type, List<Object> services) {
    Constructor<?> constructor = type.getConstructors()[0];
    Object[] arguments =
        Stream.of(constructor.getParameterTypes())
            .map(parameterType ->
                services.stream()
                    .filter(parameterType::isInstance)
                    .findFirst()
                    .orElseThrow(() ->
                        new IllegalStateException(
                            type + " requires a service of " + parameterType)))
            .toArray();
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
