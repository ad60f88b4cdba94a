/// The selection of a model format by file extension.
package org.lotuspick.model.internal;
