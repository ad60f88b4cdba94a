package org.lotuspick.pytorchimport.internal;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import net.razorvine.pickle.Opcodes;
import net.razorvine.pickle.PickleException;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.model.Safetensors;
import org.lotuspick.model.ZipEntries;

/// The output of `torch.save`: a pickle, and separate storages with the data of its tensors.
final class TorchFile {
  private static final String PICKLE_ENTRY = "data.pkl";
  static final int MAX_PICKLE_BYTES = 32 << 20;
  private static final int MAX_STORAGE_BYTES = 1 << 30;

  /// Extracts a result from an open file and its unpickled `root` object.
  @FunctionalInterface
  interface ContentReader<T> {
    T readFrom(TorchFile file, @Nullable Object root) throws IOException;
  }

  /// The bytes of a storage, by its name.
  @FunctionalInterface
  private interface StorageProvider {
    byte[] read(String name) throws IOException;
  }

  private final StorageProvider storageProvider;

  private TorchFile(StorageProvider storageProvider) {
    this.storageProvider = storageProvider;
  }

  static <T> T read(Path file, ContentReader<T> contentReader) {
    try (InputStream input = new BufferedInputStream(Files.newInputStream(file))) {
      input.mark(1);
      boolean isLegacyFormat = input.read() == Opcodes.PROTO;
      input.reset();
      return isLegacyFormat ? readLegacyFormat(input, contentReader) : readZip(file, contentReader);
    } catch (BadInputException e) {
      throw e.withLocation(file);
    } catch (ZipException | PickleException e) {
      throw new BadInputException(
          "%s: not a PyTorch checkpoint, or corrupt (%s)".formatted(file, e.getMessage()), e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    } catch (RuntimeException | StackOverflowError e) {
      // A pickle can contain any value at any position, so any cast or index above may fail.
      throw new BadInputException(file + ": not structured as a PyTorch checkpoint, or corrupt", e);
    }
  }

  private static <T> T readZip(Path file, ContentReader<T> contentReader) throws IOException {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      String pickleEntryName =
          zip.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith("/" + PICKLE_ENTRY))
              .findFirst()
              .orElseThrow(() -> new ZipException("it has no " + PICKLE_ENTRY));
      String entryPrefix =
          pickleEntryName.substring(0, pickleEntryName.length() - PICKLE_ENTRY.length());
      Object root =
          new SafeUnpickler().loads(ZipEntries.readEntry(zip, pickleEntryName, MAX_PICKLE_BYTES));
      return contentReader.readFrom(
          new TorchFile(
              name -> ZipEntries.readEntry(zip, entryPrefix + "data/" + name, MAX_STORAGE_BYTES)),
          root);
    }
  }

  /// The format before PyTorch 1.6, in which torchvision publishes ShuffleNet: three version
  /// pickles, the root object, the storage names, and then each length-prefixed storage.
  private static <T> T readLegacyFormat(InputStream input, ContentReader<T> contentReader)
      throws IOException {
    for (int i = 0; i < 3; i++) {
      new SafeUnpickler().load(input);
    }
    SafeUnpickler unpickler = new SafeUnpickler();
    Object root = unpickler.load(input);
    Map<Object, byte[]> storages = new HashMap<>();
    for (Object name : (List<?>) new SafeUnpickler().load(input)) {
      long elementCount =
          ByteBuffer.wrap(input.readNBytes(Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN).getLong();
      int bytesPerElement =
          switch (requireNonNull(unpickler.storageTypes.get(name))) {
            case "torch.ByteStorage", "torch.CharStorage", "torch.BoolStorage" -> 1;
            case "torch.HalfStorage", "torch.BFloat16Storage", "torch.ShortStorage" -> 2;
            case "torch.LongStorage", "torch.DoubleStorage" -> 8;
            default -> 4;
          };
      int byteCount = (int) Objects.checkIndex(elementCount * bytesPerElement, MAX_STORAGE_BYTES);
      storages.put(name, input.readNBytes(byteCount));
    }
    return contentReader.readFrom(new TorchFile(name -> requireNonNull(storages.get(name))), root);
  }

  /// Reads a pickled tensor or parameter.
  HostTensor readTensor(PickleObjectStub tensor) throws IOException {
    if (tensor.getSimpleName().equals("_rebuild_parameter")) {
      return readTensor((PickleObjectStub) tensor.arguments.getFirst());
    }
    float[] storage = readStorage((PickleObjectStub) tensor.arguments.get(0));
    int offset = ((Number) tensor.arguments.get(1)).intValue();
    List<Integer> shape = toIntegerList(tensor.arguments.get(2));
    List<Integer> strides = toIntegerList(tensor.arguments.get(3));
    Objects.checkIndex(ShapeInference.countElements(shape), storage.length + 1L);
    HostTensor hostTensor = HostTensor.createZeros(shape);
    for (int i = 0; i < hostTensor.values().length; i++) {
      int storageIndex = offset;
      for (int axis = shape.size() - 1, remainingIndex = i;
          axis >= 0;
          remainingIndex /= shape.get(axis--)) {
        storageIndex += remainingIndex % shape.get(axis) * strides.get(axis);
      }
      hostTensor.values()[i] = storage[storageIndex];
    }
    return hostTensor;
  }

  private float[] readStorage(PickleObjectStub storage) throws IOException {
    Safetensors.Type type =
        switch ((String) storage.arguments.get(1)) {
          case "torch.HalfStorage" -> Safetensors.Type.F16;
          case "torch.FloatStorage" -> Safetensors.Type.F32;
          case String storageType ->
              throw new BadInputException(
                  "weights of type %s are not supported".formatted(storageType));
        };
    byte[] bytes = storageProvider.read((String) storage.arguments.get(2));
    return type.decode(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
  }

  private static List<Integer> toIntegerList(Object tuple) {
    return Stream.of((Object[]) tuple).map(size -> ((Number) size).intValue()).toList();
  }
}
