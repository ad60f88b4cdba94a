/// The simplest channel attention, and a template for new attention parts.
package org.lotuspick.se.internal;
