package org.lotuspick.api.part;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.osgi.service.component.annotations.ComponentPropertyType;

/// Names a component so that recipes and commands can select it.
@ComponentPropertyType
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Part {
  /// The prefix of the service property names.
  String PREFIX_ = "lotus.part.";

  /// Unique within the role, in lower case with hyphens.
  String name();

  /// A one-line description for the `parts` command.
  String summary();
}
