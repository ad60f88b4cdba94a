/// Format detection and label validation.
package org.lotuspick.data.internal;
