package org.lotuspick.visualization.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;

class ImageVisualizerTest {
  private static final Image IMAGE = Image.filled(200, 100, 90);
  private static final Box BOX = new Box(60, 40, 120, 90);

  private static List<byte[]> drawSecondClass(SystemFonts fonts, String className) {
    ImageVisualizer visualizer = new ImageVisualizer(fonts);
    List<String> classNames = List.of("pod", className);
    return List.of(
        visualizer.drawLabels(IMAGE, List.of(new Label(1, BOX, null)), classNames, "").rgb(),
        visualizer
            .drawInstances(IMAGE, List.of(new Instance(className, 0.5, BOX, null)), classNames)
            .rgb());
  }

  @Test
  void fallsBackToClassIndexWithoutFont() {
    SystemFonts emptyFonts = new SystemFonts(List::of);
    assertThat(drawSecondClass(emptyFonts, "果梗"))
        .containsExactlyElementsOf(drawSecondClass(emptyFonts, "class 1"));
    assertThat(drawSecondClass(emptyFonts, "Blüte"))
        .containsExactlyElementsOf(drawSecondClass(emptyFonts, "Blute"));
  }

  @ParameterizedTest
  @CsvSource({"莲蓬, 果梗", "плод, лист"})
  void rendersNonAsciiGlyphsWithInstalledFont(String className, String otherClassName) {
    SystemFonts fonts = new SystemFonts(SystemFonts::loadInstalledFonts);
    assumeTrue(fonts.canRender(className + otherClassName), "no installed font has these glyphs");
    assertThat(drawSecondClass(fonts, className))
        .doesNotContainAnyElementsOf(drawSecondClass(fonts, otherClassName))
        .doesNotContainAnyElementsOf(drawSecondClass(fonts, "class 1"));
  }
}
