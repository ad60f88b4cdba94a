/// The checks of each role, and their synthetic inputs.
package org.lotuspick.contract.internal;
