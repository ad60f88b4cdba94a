/// The plug-in templates of `lotus new`, named after their roles. They are compiled and pass their
/// contract tests like any other part.
package org.lotuspick.examples;
