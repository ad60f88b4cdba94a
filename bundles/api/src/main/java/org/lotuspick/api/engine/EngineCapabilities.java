package org.lotuspick.api.engine;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.osgi.service.component.annotations.ComponentPropertyType;

/// Advertises what an [Engine] can do as service properties, so that it can be selected without
/// loading its native library. An engine without this annotation is selected only by name.
@ComponentPropertyType
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface EngineCapabilities {
  /// The prefix of the service property names.
  String PREFIX_ = "lotus.engine.";

  /// Whether it supports every [EngineSession.ExecutionMode].
  boolean training() default false;

  /// `auto` selects the available engine with the highest priority for inference on the CPU, and
  /// never one with priority 0.
  int cpuPriority() default 0;

  /// The same for inference on a GPU; 0 if it has no GPU support.
  int gpuPriority() default 0;

  /// Whether it computes in int8 on the CPU instead of simulating it. Such engines take precedence
  /// for a quantized model.
  boolean int8() default false;

  /// Whether it accepts [Precision#BF16]. Such engines take precedence if bf16 is requested.
  boolean bf16() default true;
}
