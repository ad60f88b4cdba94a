package org.lotuspick.formats.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Warps;

/// A dataset directory that a test populates and reads with `format`.
public record DatasetFixture(Path root, DatasetFormat format) {
  /// Writes `text` with each `'` replaced by `"`.
  public Path writeFile(String name, String text) {
    return writeFile(name, text, StandardCharsets.UTF_8);
  }

  public Path writeFile(String name, String text, Charset charset) {
    AtomicFile.write(
        root.resolve(name), out -> out.write(text.replace('\'', '"').getBytes(charset)));
    return root.resolve(name);
  }

  /// Writes an image of 100 x 50 pixels.
  public Path writeImage(String name) {
    ImageCodec.write(root.resolve(name), Image.filled(100, 50, 90));
    return root.resolve(name);
  }

  /// Writes a JPEG that is stored as 100 x 50 with a white top left corner and EXIF `orientation`.
  public Path writeRotatedImage(String name, int orientation) {
    Image storedImage = Image.filled(100, 50, 0);
    Warps.paste(Image.filled(32, 16, 255), storedImage, 0, 0);
    byte[] jpeg = ImageCodec.encode(storedImage, "jpg");
    String exifHex =
        "ffe100224578696600004d4d002a0000000800010112000300000001000"
            + orientation
            + "000000000000";
    AtomicFile.write(
        root.resolve(name),
        out -> {
          out.write(jpeg, 0, 2);
          out.write(HexFormat.of().parseHex(exifHex));
          out.write(jpeg, 2, jpeg.length - 2);
        });
    return root.resolve(name);
  }

  /// The bounding box of the white pixels, after EXIF rotation.
  public static Box findWhiteBounds(Path imageFile) {
    Image image = ImageCodec.read(imageFile);
    return Mask.fromPredicate(
            0,
            0,
            image.width(),
            image.height(),
            (x, y) -> image.rgb()[3 * (y * image.width() + x)] < 0)
        .computeBounds();
  }

  public Dataset readDataset() {
    return readDataset("");
  }

  public Dataset readDataset(String relativePath) {
    assertThat(format.recognises(root.resolve(relativePath))).isTrue();
    return format.read(root.resolve(relativePath), Progress.SILENT);
  }

  /// The labels of all images.
  public List<Label> readLabels() {
    return readDataset().split(Dataset.ALL).stream()
        .flatMap(example -> example.marks().stream())
        .toList();
  }

  /// Each issue as `SEVERITY file:line: message`, with the file relative to `root`.
  public List<String> readIssues() {
    return readDataset().problems().stream()
        .map(issue -> issue.severity() + " " + issue.formatMessage().replace(root + "/", ""))
        .toList();
  }
}
