/// Starts Apache Felix on a distribution directory and passes the command line to the shell bundle.
/// It depends on no command or bundle of the project.
package org.lotuspick.launch;
