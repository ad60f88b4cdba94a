/// The validation of a study, and the training and evaluation of its trials.
package org.lotuspick.study.internal;
