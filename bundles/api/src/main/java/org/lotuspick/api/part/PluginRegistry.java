package org.lotuspick.api.part;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.osgi.annotation.versioning.ProviderType;

/// The registry of the currently installed parts.
@ProviderType
public interface PluginRegistry {
  /// An installed part, with the symbolic name and version of its bundle.
  record PluginInfo(String role, String name, String summary, String bundle, String version) {}

  /// Returns all parts, sorted by role and name.
  List<PluginInfo> listParts();

  /// The role interfaces of the installed parts.
  List<Class<?>> listRoles();

  /// The options that the part `name` of the role `roleName` declares.
  default List<OptionSpec<?>> listOptions(String roleName, String name) {
    return listRoles().stream()
        .filter(
            role -> getRoleName(role).equals(roleName) && Configurable.class.isAssignableFrom(role))
        .findFirst()
        .map(role -> withPart(role, name, part -> ((Configurable) part).listOptions()))
        .orElse(List.of());
  }

  /// Leases the part `name`. Its bundle waits a few seconds for open leases before it stops.
  ///
  /// @throws PluginNotFoundException if no such part is installed
  <T> Lease<T> acquireLease(Class<T> role, String name);

  /// The service properties of the part `name`, without instantiating it; empty if it is absent.
  Map<String, Object> getProperties(Class<?> role, String name);

  /// The sorted names of the parts of `role`.
  default List<String> listNames(Class<?> role) {
    String roleName = getRoleName(role);
    return listParts().stream()
        .filter(entry -> entry.role().equals(roleName))
        .map(PluginInfo::name)
        .toList();
  }

  /// Leases the part `name` for the duration of `action`.
  default <T, R> R withPart(Class<T> role, String name, Function<T, R> action) {
    try (Lease<T> lease = acquireLease(role, name)) {
      return action.apply(lease.part());
    }
  }

  /// The name in the [Role] annotation of `role`.
  static String getRoleName(Class<?> role) {
    return requireNonNull(role.getAnnotation(Role.class), role + " is not annotated with @Role")
        .value();
  }
}
