package org.lotuspick.shell;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.osgi.service.component.annotations.ComponentPropertyType;

/// The name and help text of a [Command]. These are service properties, so commands are listed
/// without being instantiated.
@ComponentPropertyType
@Retention(RetentionPolicy.RUNTIME)
@java.lang.annotation.Target(ElementType.TYPE)
public @interface Usage {
  /// The prefix of the service property names.
  String PREFIX_ = "lotus.command.";

  /// One token, or two for a subcommand such as `robot start` or `bench --train`.
  String name();

  /// A one-line description for `help`.
  String summary();

  /// A valid command line that starts with the command name.
  String example();
}
