package org.lotuspick.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NameSuggestionsTest {
  private static final List<String> VALID_NAMES =
      List.of("train", "parts", "cbam", "lpss-yolov5", "mlp-yolov5");

  @ParameterizedTest
  @CsvSource({
    "trian, train",
    "prats, parts",
    "CBAM, cbam",
    "cbamm, cbam",
    "lpss_yolo5, lpss-yolov5"
  })
  void suggestsClosestNameForTypo(String inputName, String expectedName) {
    assertThat(NameSuggestions.formatSuggestions(inputName, VALID_NAMES))
        .endsWith("; did you mean '" + expectedName + "'?");
  }

  @Test
  void omitsSuggestionForDissimilarName() {
    assertThat(NameSuggestions.formatSuggestions("resnet", VALID_NAMES))
        .isEqualTo("choose from cbam, lpss-yolov5, mlp-yolov5, parts, train");
  }
}
