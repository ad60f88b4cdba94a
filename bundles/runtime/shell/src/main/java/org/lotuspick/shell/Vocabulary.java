package org.lotuspick.shell;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/// A service that provides tab-completion candidates for command arguments, and help topics.
@ConsumerType
public interface Vocabulary {
  /// The `argument` whose candidates are the topics of [#findHelp].
  String HELP_TOPIC = "TOPIC";

  /// Returns the candidates for `argument`, or an empty list if it is not supported.
  ///
  /// @param argument an option such as `--engine`, or a parameter label such as `RECIPE`
  /// @param precedingTokens the tokens of the command line before the one being completed
  List<String> words(String argument, List<String> precedingTokens);

  /// Returns the text that `help` shows for `topicTokens`; empty if it is not a topic of this
  /// service.
  default Optional<String> findHelp(List<String> topicTokens) {
    return Optional.empty();
  }
}
