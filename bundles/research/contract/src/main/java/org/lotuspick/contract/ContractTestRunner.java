package org.lotuspick.contract;

import java.io.IOException;
import org.osgi.annotation.versioning.ProviderType;

/// Tests installed parts against the contracts of their roles.
@ProviderType
public interface ContractTestRunner {
  /// The result of one part's contract test.
  ///
  /// @param breach the error message; empty if the part passed
  record ContractTestResult(String role, String name, boolean passed, String breach) {}

  /// Tests the part `name` of `role`. A violation is returned, not thrown.
  ContractTestResult checkPart(String role, String name) throws IOException;
}
