package org.lotuspick.shell.internal;

import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.felix.gogo.runtime.Parser;
import org.apache.felix.gogo.runtime.Token;

/// Quotes arguments such as `levels=[P2,P3]` or `at=*.down`. Unquoted, Gogo would parse the first
/// as a list and expand the second as a glob.
final class KeyValueArgumentQuoter {
  /// A `key=value` argument that needs no expansion: no quotes, variables or escapes.
  private static final Pattern LITERAL_ARGUMENT_PATTERN = Pattern.compile("[\\w.-]+=[^'\"$\\\\]*");

  private KeyValueArgumentQuoter() {}

  /// Returns `statement` with its literal `key=value` arguments in single quotes.
  static String quoteArguments(String statement) {
    Parser parser = new Parser(statement);
    parser.program();
    TreeMap<Integer, Integer> endByStart = new TreeMap<>();
    for (Parser.Statement parsedStatement : parser.statements()) {
      List<Token> tokens = parsedStatement.tokens();
      for (int i = 1; i < tokens.size(); i++) {
        int start = tokens.get(i).start();
        int end = start + tokens.get(i).length();
        // Gogo ends a token at a bracket, so the value is the next token.
        if (i + 1 < tokens.size() && tokens.get(i + 1).start() == end) {
          end += tokens.get(i + 1).length();
        }
        if (LITERAL_ARGUMENT_PATTERN.matcher(statement.substring(start, end)).matches()) {
          endByStart.put(start, end);
        }
      }
    }
    StringBuilder result = new StringBuilder(statement);
    endByStart
        .reversed()
        .forEach((start, end) -> result.insert((int) end, "'").insert((int) start, "'"));
    return result.toString();
  }
}
