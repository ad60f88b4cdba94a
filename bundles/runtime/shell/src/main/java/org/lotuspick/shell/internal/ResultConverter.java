package org.lotuspick.shell.internal;

import java.util.List;
import org.apache.felix.service.command.Converter;
import org.jspecify.annotations.Nullable;
import org.lotuspick.shell.Printable;
import org.osgi.service.component.annotations.Component;
import tools.jackson.databind.JsonNode;

/// Lets Gogo print the records that commands return.
@Component
public final class ResultConverter implements Converter {
  @Override
  public @Nullable Object convert(Class<?> targetType, Object value) {
    return null;
  }

  @Override
  public @Nullable CharSequence format(Object value, int level, Converter delegate) {
    // An empty list may be any value of a script, so Gogo formats it.
    List<?> values = value instanceof List<?> list && !list.isEmpty() ? list : List.of(value);
    return values.stream().allMatch(ResultConverter::isResult)
        ? ResultFormatter.formatText(value)
        : null;
  }

  private static boolean isResult(@Nullable Object value) {
    return value instanceof Record || value instanceof Printable || value instanceof JsonNode;
  }
}
