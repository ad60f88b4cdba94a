package org.lotuspick.shell;

import java.io.Closeable;
import org.osgi.annotation.versioning.ProviderType;

/// Lets `attach` connect to this container. A client can run any command, so only the user who owns
/// the container process is authorized.
@ProviderType
public interface RemoteShell {
  /// Listens on the Unix socket at `LOTUS_SOCKET`, or on the default in a per-user directory.
  ///
  /// @throws org.lotuspick.api.BadInputException if the socket is in use or cannot be created
  Closeable listen();
}
