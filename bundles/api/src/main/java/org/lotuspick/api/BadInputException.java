package org.lotuspick.api;

import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.zip.ZipException;

/// An error in user input. Its message is the only line shown to the user, so it names the file,
/// the location in it and the cause.
public class BadInputException extends LotusException {
  private static final long serialVersionUID = 1;

  /// Creates an exception with the one-line `message` shown to the user.
  public BadInputException(String message) {
    super(message);
  }

  /// Creates an exception with that `message`, and a `cause` that `LOTUS_DEBUG` prints.
  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }

  /// Creates the error for a `name` that is not in `validNames`, which the message lists.
  public static BadInputException unknown(String kind, String name, Collection<String> validNames) {
    return new BadInputException(
        "unknown %s '%s'; %s"
            .formatted(kind, name, NameSuggestions.formatSuggestions(name, validNames)));
  }

  /// Creates the error for a `file` that could not be read or written: invalid input if the path or
  /// the content is wrong, or else an [IoFailureException].
  public static BadInputException of(Path file, IOException cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "no such file or directory";
          case AccessDeniedException _ -> "permission denied";
          case NotDirectoryException _ -> "not a directory";
          case FileAlreadyExistsException _ -> "a file already exists at this path";
          case FileSystemException e when e.getReason() != null -> e.getReason();
          default -> cause.getMessage();
        };
    String message = file + ": " + reason;
    return switch (cause) {
      case NoSuchFileException _,
          NotDirectoryException _,
          FileAlreadyExistsException _,
          FileFormatException _,
          EOFException _,
          ZipException _,
          CharacterCodingException _ ->
          new BadInputException(message, cause);
      default -> new IoFailureException(message, cause);
    };
  }

  @Override
  public BadInputException withMessage(String message) {
    return new BadInputException(message, this);
  }
}
