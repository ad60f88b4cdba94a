package org.lotuspick.shell.internal;

import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.lotuspick.shell.internal.RemoteShellProtocol.MessageType;

/// Executes commands in a remote container.
final class RemoteShellClient implements CommandExecutor {
  private final RemoteShellProtocol protocol;
  private final PrintStream out;
  private final PrintStream err;
  private boolean isEnded;

  RemoteShellClient(RemoteShellProtocol protocol, PrintStream out, PrintStream err) {
    this.protocol = protocol;
    this.out = out;
    this.err = err;
  }

  @Override
  public int run(String line, String errorPrefix) {
    return sendRequest(MessageType.LINE, line);
  }

  int runCommand(List<String> tokens) {
    return sendRequest(
        MessageType.COMMAND, String.join(RemoteShellProtocol.TOKEN_SEPARATOR, tokens));
  }

  @Override
  public void interrupt() {
    try {
      protocol.sendMessage(MessageType.INTERRUPT, "");
    } catch (IOException _) {
      // The thread that waits for the response reports the lost connection.
    }
  }

  @Override
  public boolean isEnded() {
    return isEnded;
  }

  private int sendRequest(MessageType messageType, String payload) {
    try {
      protocol.sendMessage(messageType, payload);
      while (true) {
        RemoteShellProtocol.Message message = protocol.receiveMessage();
        if (message.type() == MessageType.STATUS) {
          String[] statusFields = message.getPayloadString().split(" ", 2);
          isEnded = statusFields.length > 1;
          return Integer.parseInt(statusFields[0]);
        }
        (message.type() == MessageType.OUT ? out : err).writeBytes(message.payload());
        if (out.checkError()) {
          interrupt();
        }
      }
    } catch (IOException _) {
      isEnded = true;
      err.println("the robot process has exited, or runs as a different user");
      return ErrorReport.EXIT_INTERNAL_ERROR;
    }
  }
}
