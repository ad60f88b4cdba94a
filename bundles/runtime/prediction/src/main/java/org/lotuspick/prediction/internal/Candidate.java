package org.lotuspick.prediction.internal;

import org.lotuspick.api.vision.Box;

/// One class of one row of the network's candidates, with its box in network input pixels.
record Candidate(int rowIndex, int classIndex, float score, Box box) {}
