package org.lotuspick.shell.internal;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jdk.net.ExtendedSocketOptions;
import org.apache.felix.service.command.CommandProcessor;
import org.lotuspick.api.BadInputException;
import org.lotuspick.shell.RemoteShell;
import org.lotuspick.shell.internal.RemoteShellProtocol.MessageType;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Serves each client of the Unix socket with a separate session.
@Component
public final class RemoteShellServer implements RemoteShell {
  private static final Logger LOGGER = LoggerFactory.getLogger(RemoteShellServer.class);
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  interface ClientAcceptor {
    void acceptClient() throws IOException;
  }

  private final CommandProcessor processor;
  private final CommandRegistry registry;

  @Activate
  public RemoteShellServer(
      @Reference CommandProcessor processor, @Reference CommandRegistry registry) {
    this.processor = processor;
    this.registry = registry;
  }

  /// Returns the socket path on which a container listens and to which `attach` connects.
  static Path getSocketPath() {
    return Path.of(System.getProperty("lotus.socket"));
  }

  @Override
  public Closeable listen() {
    Path socketPath = getSocketPath();
    // Windows supports neither owner-only sockets nor peer credentials, so no socket is opened.
    if (!socketPath.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return () -> {};
    }
    try {
      ServerSocketChannel server = bindSocket(socketPath);
      UserPrincipal owner = Files.getOwner(socketPath);
      ExecutorService requestExecutor = Executors.newVirtualThreadPerTaskExecutor();
      ClientAcceptor acceptor =
          () -> {
            SocketChannel client = server.accept();
            Thread.ofVirtual()
                .name("attached")
                .start(() -> serveClient(client, owner, requestExecutor));
          };
      Thread.ofVirtual().name("attach").start(() -> acceptUntilClosed(acceptor, RETRY_DELAY));
      return () -> {
        Files.deleteIfExists(socketPath);
        server.close();
        shutDownExecutor(requestExecutor);
      };
    } catch (IOException e) {
      throw BadInputException.of(socketPath, e);
    }
  }

  private static ServerSocketChannel bindSocket(Path socketPath) throws IOException {
    Files.createDirectories(
        requireNonNull(socketPath.getParent()),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    UnixDomainSocketAddress address = UnixDomainSocketAddress.of(socketPath);
    if (Files.exists(socketPath, LinkOption.NOFOLLOW_LINKS)) {
      if (!Files.readAttributes(socketPath, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
          .isOther()) {
        throw new IOException("the path exists and is not a socket");
      }
      try (var _ = SocketChannel.open(address)) {
        throw new IOException(
            "another container listens on this socket; set LOTUS_SOCKET to a different path");
      } catch (ConnectException _) {
        Files.delete(socketPath); // A stale socket of a killed process.
      }
    }
    ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      server.bind(address);
      Files.setPosixFilePermissions(socketPath, PosixFilePermissions.fromString("rw-------"));
      return server;
    } catch (IOException e) {
      server.close();
      throw e;
    }
  }

  /// Retries after an error, such as too many open files, which would otherwise disable `attach`.
  static void acceptUntilClosed(ClientAcceptor acceptor, Duration retryDelay) {
    while (true) {
      try {
        acceptor.acceptClient();
      } catch (ClosedChannelException _) {
        return;
      } catch (IOException e) {
        LOGGER.warn("attach cannot accept a client; retrying", e);
        LockSupport.parkNanos(retryDelay.toNanos());
      }
    }
  }

  private void serveClient(
      SocketChannel clientChannel, UserPrincipal owner, ExecutorService requestExecutor) {
    try (RemoteShellProtocol protocol = new RemoteShellProtocol(clientChannel);
        ShellSession session =
            new ShellSession(
                processor,
                registry,
                protocol.createPrintStream(MessageType.OUT),
                protocol.createPrintStream(MessageType.ERR),
                0)) {
      // The file mode is set only after the socket is created, and does not restrict root.
      if (!clientChannel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(owner)) {
        return;
      }
      while (!requestExecutor.isShutdown()) {
        RemoteShellProtocol.Message message = protocol.receiveMessage();
        String payload = message.getPayloadString();
        switch (message.type()) {
          case WORKING_DIRECTORY -> session.getGogoSession().currentDir(Path.of(payload));
          case INTERRUPT -> session.interrupt();
          case LINE ->
              requestExecutor.execute(
                  () -> sendExitStatus(protocol, session, session.run(payload, "")));
          case COMMAND -> {
            List<String> tokens = List.of(payload.split(RemoteShellProtocol.TOKEN_SEPARATOR, -1));
            requestExecutor.execute(
                () -> sendExitStatus(protocol, session, session.runCommand(tokens, false)));
          }
          case OUT, ERR, STATUS -> throw new IOException("not a request");
        }
      }
    } catch (IOException | java.util.concurrent.RejectedExecutionException _) {
      // The client disconnected, or the server is stopping. Session close interrupts its command.
    }
  }

  private static void sendExitStatus(
      RemoteShellProtocol protocol, ShellSession session, int exitStatus) {
    try {
      protocol.sendMessage(MessageType.STATUS, exitStatus + (session.isEnded() ? " closed" : ""));
    } catch (IOException _) {
      // The client has disconnected.
    }
  }

  /// A client's `robot stop` terminates the process, but must still receive its response.
  private static void shutDownExecutor(ExecutorService requestExecutor) {
    requestExecutor.shutdown();
    try {
      requestExecutor.awaitTermination(SHUTDOWN_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
