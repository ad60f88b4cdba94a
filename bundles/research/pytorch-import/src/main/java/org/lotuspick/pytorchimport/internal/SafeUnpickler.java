package org.lotuspick.pytorchimport.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.razorvine.pickle.Opcodes;
import net.razorvine.pickle.PickleUtils;
import net.razorvine.pickle.Unpickler;

/// Replaces every opcode that would import, call or populate an object with a [PickleObjectStub].
final class SafeUnpickler extends Unpickler {
  /// The dtype of each referenced storage, by storage name.
  final Map<Object, String> storageTypes = new HashMap<>();

  @Override
  protected Object dispatch(short opcode) throws IOException {
    switch (opcode) {
      case Opcodes.GLOBAL ->
          stack.add(PickleUtils.readline(input) + "." + PickleUtils.readline(input));
      case Opcodes.STACK_GLOBAL -> {
        String name = (String) stack.pop();
        stack.add((String) stack.pop() + "." + name);
      }
      case Opcodes.REDUCE, Opcodes.NEWOBJ -> {
        List<?> arguments = Arrays.asList((Object[]) stack.pop());
        String name = stack.pop() instanceof String callableName ? callableName : "";
        stack.add(
            name.equals("collections.OrderedDict")
                ? new HashMap<>()
                : new PickleObjectStub(name, arguments));
      }
      case Opcodes.BUILD -> {
        if (stack.pop() instanceof Map<?, ?> state
            && stack.peek() instanceof PickleObjectStub object) {
          object.state = state;
        }
      }
      case Opcodes.SETITEM, Opcodes.APPEND, Opcodes.SETITEMS, Opcodes.APPENDS -> addItems(opcode);
      case Opcodes.BINUNICODE, Opcodes.BINSTRING, Opcodes.BINBYTES, Opcodes.LONG4 -> {
        requireBoundedLength();
        return super.dispatch(opcode);
      }
      case Opcodes.INST,
          Opcodes.OBJ,
          Opcodes.NEWOBJ_EX,
          Opcodes.BINUNICODE8,
          Opcodes.BINBYTES8,
          Opcodes.BYTEARRAY8 ->
          throw new IllegalArgumentException("PyTorch does not write pickle opcode " + opcode);
      default -> {
        return super.dispatch(opcode);
      }
    }
    return NO_RETURN_VALUE;
  }

  /// A stub drops the items of a dict or list subclass, such as a `defaultdict` of metrics.
  private void addItems(short opcode) throws IOException {
    boolean hasMark = opcode == Opcodes.SETITEMS || opcode == Opcodes.APPENDS;
    List<Object> items = new ArrayList<>(hasMark ? stack.pop_all_since_marker() : List.of());
    while (!hasMark && items.size() < (opcode == Opcodes.SETITEM ? 2 : 1)) {
      items.addFirst(stack.pop());
    }
    if (!(stack.peek() instanceof PickleObjectStub)) {
      if (hasMark) {
        stack.add_mark();
      }
      items.forEach(stack::add);
      super.dispatch(opcode);
    }
  }

  /// The library would allocate any length that the file declares before it reads the data.
  private void requireBoundedLength() throws IOException {
    input.mark(Integer.BYTES);
    int length = PickleUtils.bytes_to_integer(PickleUtils.readbytes(input, Integer.BYTES));
    input.reset();
    Objects.checkIndex(length, TorchFile.MAX_PICKLE_BYTES);
  }

  /// PyTorch's reference to a storage: a tag, the dtype, and the entry's name.
  @Override
  protected Object persistentLoad(Object id) {
    PickleObjectStub storage = new PickleObjectStub("storage", Arrays.asList((Object[]) id));
    storageTypes.put(storage.arguments.get(2), (String) storage.arguments.get(1));
    return storage;
  }
}
