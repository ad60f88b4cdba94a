/// Training. [TrainingJobFactory] creates a [TrainingJob], which trains and validates a network,
/// and writes a run directory from which it resumes deterministically.
@Export
@Version("1.0.0")
package org.lotuspick.training;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
