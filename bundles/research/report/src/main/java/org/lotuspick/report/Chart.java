package org.lotuspick.report;

/// A rendered chart.
///
/// @param name the stem of its file name
record Chart(String name, String svg) {}
