/// Recipe inheritance, and the tracing of parts into graphs.
package org.lotuspick.recipe.internal;
