package org.lotuspick.data;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Example;
import org.lotuspick.imaging.ImageCodec;

/// Hashes of strings and images. Runs store them, so the algorithms must never change.
final class ContentHashes {
  private static final int SIGNATURE_HASH_COUNT = 8;

  private ContentHashes() {}

  /// The first eight bytes of the text's SHA-256.
  static long hashString(String text) {
    try {
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(bytes)).getLong();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /// The smallest image hashes, which identify `examples` after their directory moves or grows.
  static String computeSignature(List<Example> examples) {
    Stream<String> hashes = examples.stream().map(ContentHashes::hashImage).distinct().sorted();
    return hashes.limit(SIGNATURE_HASH_COUNT).collect(Collectors.joining("x", "x", ""));
  }

  /// Whether at least half of the hashes in `signature` belong to `examples`.
  static boolean matchesSignature(String signature, List<Example> examples) {
    Set<String> actualHashes =
        examples.stream().map(ContentHashes::hashImage).collect(Collectors.toSet());
    List<String> expectedHashes = Pattern.compile("x").splitAsStream(signature).skip(1).toList();
    return !expectedHashes.isEmpty()
        && 2 * expectedHashes.stream().filter(actualHashes::contains).count()
            >= expectedHashes.size();
  }

  /// Cameras reuse file names, so the hash includes the file length.
  private static String hashImage(Example example) {
    String name = ClassNames.toKey(ImageCodec.getFileStem(example.image()));
    return HexFormat.of().toHexDigits(hashString(name + "/" + example.image().toFile().length()));
  }
}
