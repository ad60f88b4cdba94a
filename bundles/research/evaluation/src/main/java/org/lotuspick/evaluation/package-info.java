/// Evaluation of a model or a results file on a dataset. Average precision follows COCO; precision,
/// recall, F1, pixel IoU and the object size bins follow the lotus papers.
@Export
@Version("1.0.0")
package org.lotuspick.evaluation;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
