/// The selection of the part that opens a source.
package org.lotuspick.localization.internal;
