package org.lotuspick.api.graph;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A symbolic tensor in a graph being traced. Its methods compute nothing: each records an [Op] and
/// returns the symbolic result. Arithmetic broadcasts, and negative axes count from the end.
public final class Tensor {
  private final GraphBuilder graphBuilder;
  private final int index;
  private final Op op;
  private final List<Tensor> inputs;
  private final List<Integer> shape;

  Tensor(GraphBuilder graphBuilder, int index, Op op, List<Tensor> inputs) {
    this.graphBuilder = graphBuilder;
    this.index = index;
    this.op = op;
    this.inputs = inputs;
    this.shape = ShapeInference.inferShape(op, inputs.stream().map(Tensor::shape).toList());
  }

  /// Concatenates `tensors` along `axis`.
  public static Tensor concat(int axis, List<Tensor> tensors) {
    Tensor firstTensor = tensors.getFirst();
    return firstTensor.graphBuilder.apply(new Op.Concat(firstTensor.normalizeAxis(axis)), tensors);
  }

  /// Concatenates `tensors` along `axis`.
  public static Tensor concat(int axis, Tensor... tensors) {
    return concat(axis, List.of(tensors));
  }

  /// The builder that records this tensor, which also creates constants.
  public GraphBuilder graph() {
    return graphBuilder;
  }

  /// The op that produces this tensor.
  public Op op() {
    return op;
  }

  /// The inputs of that op.
  public List<Tensor> inputs() {
    return inputs;
  }

  /// The shape, with [ShapeInference#DYNAMIC] for batch size, height, width and dimensions derived
  /// from them.
  public List<Integer> shape() {
    return shape;
  }

  /// The size of axis 1.
  public int channels() {
    return shape.get(1);
  }

  int getIndex() {
    return index;
  }

  /// Applies `nextOp`, which has no dedicated method, with this tensor as the first input.
  public Tensor apply(Op nextOp, Tensor... otherInputs) {
    return graphBuilder.apply(
        nextOp, Stream.concat(Stream.of(this), Stream.of(otherInputs)).toList());
  }

  /// The element-wise sum.
  public Tensor plus(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.ADD), other);
  }

  /// Adds the scalar `other` to each element.
  public Tensor plus(double other) {
    return plus(graphBuilder.addConstant(other));
  }

  /// The element-wise difference.
  public Tensor minus(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.SUBTRACT), other);
  }

  /// Subtracts the scalar `other` from each element.
  public Tensor minus(double other) {
    return plus(-other);
  }

  /// The element-wise product; see [#matMul] for the matrix product.
  public Tensor times(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.MULTIPLY), other);
  }

  /// Multiplies each element by the scalar `other`.
  public Tensor times(double other) {
    return times(graphBuilder.addConstant(other));
  }

  /// The element-wise quotient, with no check for division by zero.
  public Tensor over(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.DIVIDE), other);
  }

  /// Divides each element by the scalar `other`.
  public Tensor over(double other) {
    return over(graphBuilder.addConstant(other));
  }

  /// The element-wise power.
  public Tensor power(Tensor exponent) {
    return apply(new Op.Binary(Op.Binary.Fn.POWER), exponent);
  }

  /// Raises each element to the scalar `exponent`.
  public Tensor power(double exponent) {
    return power(graphBuilder.addConstant(exponent));
  }

  /// x².
  public Tensor squared() {
    return times(this);
  }

  /// 1 − this.
  public Tensor complement() {
    return graphBuilder.addConstant(1).minus(this);
  }

  /// The element-wise minimum.
  public Tensor atMost(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.MIN), other);
  }

  /// Clamps each element to the upper bound `other`.
  public Tensor atMost(double other) {
    return atMost(graphBuilder.addConstant(other));
  }

  /// The element-wise maximum.
  public Tensor atLeast(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.MAX), other);
  }

  /// Clamps each element to the lower bound `other`.
  public Tensor atLeast(double other) {
    return atLeast(graphBuilder.addConstant(other));
  }

  /// 1 where this is less than `other`, else 0.
  public Tensor below(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.LESS), other);
  }

  /// 1 where this is less than the scalar `other`, else 0.
  public Tensor below(double other) {
    return below(graphBuilder.addConstant(other));
  }

  /// 1 where this is greater than `other`, else 0.
  public Tensor above(Tensor other) {
    return other.below(this);
  }

  /// 1 where this is greater than the scalar `other`, else 0.
  public Tensor above(double other) {
    return above(graphBuilder.addConstant(other));
  }

  /// 1 where this equals `other`, else 0.
  public Tensor matches(Tensor other) {
    return apply(new Op.Binary(Op.Binary.Fn.EQUAL), other);
  }

  /// `trueValue` where this is nonzero, else `falseValue`.
  public Tensor choose(Tensor trueValue, Tensor falseValue) {
    return apply(new Op.Where(), trueValue, falseValue);
  }

  /// −x.
  public Tensor negated() {
    return apply(new Op.Unary(Op.Unary.Fn.NEGATE));
  }

  /// The element-wise absolute value.
  public Tensor abs() {
    return apply(new Op.Unary(Op.Unary.Fn.ABS));
  }

  /// Each element rounded down. Its gradient is 0.
  public Tensor floor() {
    return apply(new Op.Unary(Op.Unary.Fn.FLOOR));
  }

  /// √x. Its gradient is infinite at 0, so add an epsilon first.
  public Tensor sqrt() {
    return apply(new Op.Unary(Op.Unary.Fn.SQRT));
  }

  /// eˣ.
  public Tensor exp() {
    return apply(new Op.Unary(Op.Unary.Fn.EXP));
  }

  /// The natural logarithm.
  public Tensor log() {
    return apply(new Op.Unary(Op.Unary.Fn.LOG));
  }

  /// The arctangent, in radians.
  public Tensor atan() {
    return apply(new Op.Unary(Op.Unary.Fn.ATAN));
  }

  /// The hyperbolic tangent, from −1 to 1.
  public Tensor tanh() {
    return apply(new Op.Unary(Op.Unary.Fn.TANH));
  }

  /// 1 / (1 + e⁻ˣ), from 0 to 1.
  public Tensor sigmoid() {
    return apply(new Op.Unary(Op.Unary.Fn.SIGMOID));
  }

  /// log(1 + eˣ), without overflow.
  public Tensor softplus() {
    return apply(new Op.Unary(Op.Unary.Fn.SOFTPLUS));
  }

  /// max(x, 0).
  public Tensor relu() {
    return apply(new Op.Unary(Op.Unary.Fn.RELU));
  }

  /// x · sigmoid(x).
  public Tensor silu() {
    return apply(new Op.Unary(Op.Unary.Fn.SILU));
  }

  /// x · (x + 3) / 6, with the second factor clamped to the range from 0 to 1.
  public Tensor hardSwish() {
    return apply(new Op.Unary(Op.Unary.Fn.HARD_SWISH));
  }

  /// The same value, through which no gradient flows.
  public Tensor detach() {
    return apply(new Op.Unary(Op.Unary.Fn.DETACH));
  }

  /// The binary cross-entropy of each of these logits against the probability in `target`.
  public Tensor crossEntropy(Tensor target) {
    return softplus().minus(times(target));
  }

  /// The sum over `axes`, which are retained with size 1.
  public Tensor sum(int... axes) {
    return reduceAxes(Op.Reduce.Fn.SUM, axes);
  }

  /// The mean over `axes`, which are retained with size 1.
  public Tensor mean(int... axes) {
    return reduceAxes(Op.Reduce.Fn.MEAN, axes);
  }

  /// The maximum over `axes`, which are retained with size 1.
  public Tensor max(int... axes) {
    return reduceAxes(Op.Reduce.Fn.MAX, axes);
  }

  /// Global average pooling, as batch x channels x 1 x 1.
  public Tensor meanOverPixels() {
    return mean(2, 3);
  }

  /// Global max pooling, as batch x channels x 1 x 1.
  public Tensor maxOverPixels() {
    return max(2, 3);
  }

  /// The sum of all elements, as a scalar.
  public Tensor total() {
    return sum(IntStream.range(0, shape.size()).toArray()).reshape();
  }

  /// The mean of all elements, as a scalar.
  public Tensor average() {
    return mean(IntStream.range(0, shape.size()).toArray()).reshape();
  }

  /// Probabilities that sum to 1 along `axis`.
  public Tensor softmax(int axis) {
    return apply(new Op.Softmax(normalizeAxis(axis), false));
  }

  /// The logarithm of [#softmax], which remains finite where a probability underflows to 0.
  public Tensor logSoftmax(int axis) {
    return apply(new Op.Softmax(normalizeAxis(axis), true));
  }

  /// The matrix product over the last two axes; the others broadcast.
  public Tensor matMul(Tensor other) {
    return apply(new Op.MatMul(), other);
  }

  /// The dimension of `axis`, for [#reshape].
  public Dim dim(int axis) {
    int size = shape.get(normalizeAxis(axis));
    return size == ShapeInference.DYNAMIC ? new Dim(0, this, normalizeAxis(axis)) : Dim.of(size);
  }

  /// The size of `axis`, as a scalar.
  public Tensor size(int axis) {
    return apply(new Op.Size(normalizeAxis(axis)));
  }

  /// The vector 0, 1, 2... whose length is the size of `axis`.
  public Tensor range(int axis) {
    return apply(new Op.Range(normalizeAxis(axis)));
  }

  /// Reshapes to `dims`, in row-major order. Empty `dims` yield a scalar.
  public Tensor reshape(Dim... dims) {
    List<Dim> dynamicDims = Stream.of(dims).filter(dim -> dim.source != null).toList();
    return apply(
        new Op.Reshape(
            Stream.of(dims).map(dim -> dim.size).toList(),
            dynamicDims.stream().map(dim -> dim.axis).toList()),
        dynamicDims.stream().map(dim -> dim.source).toArray(Tensor[]::new));
  }

  /// Reshapes to the shape of `other`.
  public Tensor reshapeLike(Tensor other) {
    return reshape(IntStream.range(0, other.shape.size()).mapToObj(other::dim).toArray(Dim[]::new));
  }

  /// Merges the axes from `firstAxis` to `lastAxis`, inclusive.
  public Tensor flatten(int firstAxis, int lastAxis) {
    int fromAxis = normalizeAxis(firstAxis);
    int toAxis = normalizeAxis(lastAxis) + 1;
    long size = ShapeInference.countElements(shape.subList(fromAxis, toAxis));
    return replaceAxes(
        fromAxis, toAxis, size == ShapeInference.DYNAMIC ? Dim.REST : Dim.of((int) size));
  }

  /// Splits `axis` into `dims`.
  public Tensor unflatten(int axis, Dim... dims) {
    return replaceAxes(normalizeAxis(axis), normalizeAxis(axis) + 1, dims);
  }

  /// Inserts an axis of size 1, which has the index `axis` in the result.
  public Tensor unsqueeze(int axis) {
    int axisIndex = axis < 0 ? axis + shape.size() + 1 : axis;
    return replaceAxes(axisIndex, axisIndex, Dim.of(1));
  }

  /// Removes `axis`, which must have size 1.
  public Tensor squeeze(int axis) {
    return unflatten(axis);
  }

  /// Reorders the axes: axis i of the result is axis `axes[i]` of this tensor.
  public Tensor permute(int... axes) {
    return apply(new Op.Permute(normalizeAxes(axes)));
  }

  /// Channel shuffle: interleaves the channels of `groupCount` equal groups.
  public Tensor shuffleChannels(int groupCount) {
    return permute(0, 2, 3, 1)
        .unflatten(3, Dim.of(groupCount), Dim.of(channels() / groupCount))
        .transposed()
        .flatten(3, 4)
        .permute(0, 3, 1, 2);
  }

  /// Swaps the last two axes.
  public Tensor transposed() {
    int lastAxis = shape.size() - 1;
    return permute(
        IntStream.rangeClosed(0, lastAxis)
            .map(i -> i < lastAxis - 1 ? i : 2 * lastAxis - 1 - i)
            .toArray());
  }

  /// The indices from `from`, inclusive, to `to`, exclusive, along `axis`.
  public Tensor slice(int axis, int from, int to) {
    return apply(new Op.Slice(normalizeAxis(axis), from, to));
  }

  /// The slice at `columnIndex` of the last axis, which is retained with size 1.
  public Tensor column(int columnIndex) {
    return slice(-1, columnIndex, columnIndex + 1);
  }

  /// Selects slices by index: `axis` is replaced by the axes of `indices`.
  public Tensor take(int axis, Tensor indices) {
    return apply(new Op.Take(normalizeAxis(axis)), indices);
  }

  /// Selects elements by `indices` along `axis`; the other axes broadcast.
  public Tensor gather(int axis, Tensor indices) {
    return apply(new Op.Gather(normalizeAxis(axis)), indices);
  }

  /// This tensor with `values` added at `indices` along `axis`.
  public Tensor scatterAdd(int axis, Tensor indices, Tensor values) {
    return apply(new Op.Scatter(normalizeAxis(axis), Op.Scatter.Fn.ADD), indices, values);
  }

  /// Like [#scatterAdd], but takes the maximum of the values with the same index.
  public Tensor scatterMax(int axis, Tensor indices, Tensor values) {
    return apply(new Op.Scatter(normalizeAxis(axis), Op.Scatter.Fn.MAX), indices, values);
  }

  /// The indices of the `topCount` largest elements along `axis`.
  public Tensor topK(int axis, int topCount) {
    return apply(new Op.TopK(normalizeAxis(axis), topCount));
  }

  /// The indices of this vector's nonzero elements.
  public Tensor nonzero() {
    return apply(new Op.Nonzero());
  }

  /// A zero tensor of this shape.
  public Tensor zeros() {
    return detach().below(detach());
  }

  /// Max pooling, with a padding of `kernelSize / 2`.
  public Tensor maxPool(int kernelSize, int stride) {
    return apply(new Op.MaxPool(kernelSize, stride, kernelSize / 2));
  }

  /// Nearest-neighbor upsampling by `factor`.
  public Tensor upsample(int factor) {
    return apply(new Op.Upsample(factor));
  }

  private Tensor reduceAxes(Op.Reduce.Fn fn, int... axes) {
    return axes.length == 0 ? this : apply(new Op.Reduce(fn, normalizeAxes(axes)));
  }

  private Tensor replaceAxes(int fromAxis, int toAxis, Dim... replacement) {
    List<Dim> dims = new ArrayList<>();
    IntStream.range(0, fromAxis).mapToObj(this::dim).forEach(dims::add);
    Collections.addAll(dims, replacement);
    IntStream.range(toAxis, shape.size()).mapToObj(this::dim).forEach(dims::add);
    return reshape(dims.toArray(Dim[]::new));
  }

  private int normalizeAxis(int axis) {
    return axis < 0 ? axis + shape.size() : axis;
  }

  private List<Integer> normalizeAxes(int... axes) {
    return Arrays.stream(axes).map(this::normalizeAxis).boxed().toList();
  }

  @Override
  public String toString() {
    return "Tensor" + shape;
  }
}
