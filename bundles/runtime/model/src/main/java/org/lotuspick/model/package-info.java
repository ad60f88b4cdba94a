/// A trained model as data, and its `.lotus` file. Complexity counts and optimization passes work
/// on the graph alone, so they apply to every part and every engine.
@Export
@Version("1.0.0")
package org.lotuspick.model;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
