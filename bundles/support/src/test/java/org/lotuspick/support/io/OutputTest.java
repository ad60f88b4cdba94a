package org.lotuspick.support.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.BadInputException;

class OutputTest {
  @TempDir Path directory;

  @Test
  void replacesFileOnlyForSameCommandAndInput() throws IOException {
    Path file = directory.resolve("out/a-picks.jpg");
    Path input = directory.resolve("monday/a.jpg");
    new Output("pick", List.of(input)).writeJpeg(file, encodeJpeg(8));
    new Output("pick", List.of(directory.resolve("out/../monday/a.jpg")))
        .writeJpeg(file, encodeJpeg(16));
    byte[] jpeg = encodeJpeg(24);
    for (Output otherOutput :
        List.of(
            new Output("predict", List.of(input)),
            new Output("pick", List.of(directory.resolve("tuesday/a.jpg"))))) {
      assertThatThrownBy(() -> otherOutput.writeJpeg(file, jpeg))
          .isInstanceOf(BadInputException.class)
          .hasMessageContainingAll("a-picks.jpg", "--out");
    }
    assertThat(ImageIO.read(file.toFile()).getWidth()).isEqualTo(16);
  }

  @Test
  void preservesSignatureWhenOutputMovesWithInput() throws IOException {
    new Output("pick", List.of(directory.resolve("old/a.jpg")))
        .writeJpeg(directory.resolve("old/out/a.jpg"), encodeJpeg(8));
    Path movedDirectory = Files.move(directory.resolve("old"), directory.resolve("new"));
    Path file = movedDirectory.resolve("out/a.jpg");
    new Output("pick", List.of(movedDirectory.resolve("a.jpg"))).writeJpeg(file, encodeJpeg(16));
    assertThat(ImageIO.read(file.toFile()).getWidth()).isEqualTo(16);
  }

  @Test
  void replacesUnsignedFileOnlyWithSameEncoderAndSize() throws IOException {
    Output output = new Output("demo", List.of());
    byte[] jpeg = encodeJpeg(8);
    Path file = directory.resolve("a.jpg");
    for (byte[] unrelatedContent : List.of(encodeJpeg(16), new byte[] {1, 2}, new byte[0])) {
      Files.write(file, unrelatedContent);
      assertThatThrownBy(() -> output.writeJpeg(file, jpeg)).hasMessageContaining("exists");
      assertThat(file).hasBinaryContent(unrelatedContent);
    }
    Files.write(file, jpeg);
    output.writeJpeg(file, jpeg);
    assertThat(Files.size(file)).isGreaterThan(jpeg.length);
    assertThatThrownBy(() -> output.writeJpeg(directory, jpeg)).hasMessageContaining("exists");
  }

  private static byte[] encodeJpeg(int width) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ImageIO.write(new BufferedImage(width, 8, BufferedImage.TYPE_INT_RGB), "jpg", bytes);
    return bytes.toByteArray();
  }
}
