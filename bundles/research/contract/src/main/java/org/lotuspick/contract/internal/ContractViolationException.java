package org.lotuspick.contract.internal;

import org.lotuspick.api.BadInputException;

/// Thrown if a part violates its role's contract.
final class ContractViolationException extends BadInputException {
  private static final long serialVersionUID = 1;

  private ContractViolationException(String message) {
    super(message);
  }

  static void checkCondition(boolean condition, String message) {
    if (!condition) {
      throw new ContractViolationException(message);
    }
  }
}
