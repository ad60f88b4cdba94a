/// Studies. [StudyConfigReader] parses a YAML file into a [Study]; [StudyRunner] runs it in a
/// [StudyDirectory], from which it resumes after an interruption. Each [Trial] is one training run
/// with its evaluations, executed by a [TrialExecutor].
@Export
@Version("1.0.0")
package org.lotuspick.study;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
