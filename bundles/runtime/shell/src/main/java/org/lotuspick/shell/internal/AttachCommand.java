package org.lotuspick.shell.internal;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.IoFailureException;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.shell.internal.RemoteShellProtocol.MessageType;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "attach",
    summary = "Open the shell of a running robot, or run one command there",
    example = "attach robot status")
@picocli.CommandLine.Command(modelTransformer = AttachCommand.StopAtPositionalTransformer.class)
public final class AttachCommand implements Command {
  /// A remote command failed; the server has already printed the error message.
  static final class RemoteCommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int exitStatus;

    RemoteCommandException(int exitStatus) {
      this.exitStatus = exitStatus;
    }
  }

  /// Passes the options after the remote command's name to that command.
  static final class StopAtPositionalTransformer implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec spec) {
      spec.parser().stopAtPositional(true);
      return spec;
    }
  }

  private final Console console;

  @Option(
      names = "--socket",
      paramLabel = "PATH",
      description = "The robot's Unix socket, if not the default.")
  private Path socketPath = RemoteShellServer.getSocketPath();

  @Parameters(paramLabel = "COMMAND", description = "A command with its arguments.")
  private List<String> commandTokens = List.of();

  @Activate
  public AttachCommand(@Reference Console console) {
    this.console = console;
  }

  @Override
  public @Nullable Object run(Invocation invocation) throws IOException {
    if (commandTokens.isEmpty() && !invocation.alone()) {
      throw new BadInputException(
          "inside a shell, attach needs a command, such as 'attach robot status'");
    }
    try (RemoteShellProtocol protocol = openConnection();
        ShellSession localSession = console.createSession()) {
      protocol.sendMessage(MessageType.WORKING_DIRECTORY, invocation.folder().toString());
      RemoteShellClient client = new RemoteShellClient(protocol, console.out, console.err);
      int exitStatus =
          commandTokens.isEmpty()
              ? console.createInteractiveShell(client, localSession).run()
              : client.runCommand(commandTokens);
      console.out.throwIfWriteFailed();
      if (exitStatus != 0) {
        throw new RemoteCommandException(exitStatus);
      }
      return null;
    }
  }

  private RemoteShellProtocol openConnection() {
    try {
      return new RemoteShellProtocol(SocketChannel.open(UnixDomainSocketAddress.of(socketPath)));
    } catch (IOException e) {
      throw new IoFailureException(
          "%s: cannot connect to a robot on this socket (%s)".formatted(socketPath, e.getMessage()),
          e);
    }
  }
}
