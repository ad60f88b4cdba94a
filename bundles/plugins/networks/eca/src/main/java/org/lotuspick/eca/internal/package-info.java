/// Channel attention with very few parameters. It is initialized to the identity.
package org.lotuspick.eca.internal;
