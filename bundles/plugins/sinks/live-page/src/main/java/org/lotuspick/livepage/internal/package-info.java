/// The sink `page`: the latest annotated image and its targets, served on the loopback address.
/// Images are rendered only when a browser requests them.
package org.lotuspick.livepage.internal;
