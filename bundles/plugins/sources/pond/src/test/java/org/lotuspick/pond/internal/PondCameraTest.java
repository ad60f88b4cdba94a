package org.lotuspick.pond.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.pond.internal.render.PinholeCamera;
import org.lotuspick.pond.internal.render.RenderBuffers;
import org.lotuspick.pond.internal.render.Renderer;
import org.lotuspick.pond.internal.scene.Pod;
import org.lotuspick.pond.internal.scene.PondScene;
import org.lotuspick.pond.internal.scene.Ripeness;
import org.lotuspick.pond.internal.scene.Stalk;

/// Verifies the documented statistics of the simulated pond.
class PondCameraTest {
  private static final PondCamera CAMERA =
      new PondCamera(640, 360, GroundTruthGenerator.PODS, ScenePreset.LOTUS);
  private static final List<Rendering> RENDERINGS =
      IntStream.range(0, 40).mapToObj(Rendering::of).toList();

  /// A frame with the render buffers of the same scene, whose depth is noise-free.
  private record Rendering(
      PondScene scene, PinholeCamera pinholeCamera, RenderBuffers buffers, Frame frame) {
    static Rendering of(int sceneIndex) {
      RandomGenerator random = PondSource.createRandom(7, sceneIndex);
      PondScene scene = PondScene.createRandom(random);
      PinholeCamera pinholeCamera = CAMERA.createPinholeCamera(scene, 0);
      return new Rendering(
          scene,
          pinholeCamera,
          Renderer.renderScene(scene.meshes(), scene.lighting(), pinholeCamera, random),
          CAMERA.captureFrame("shot", scene, pinholeCamera, random));
    }

    List<Pod> getLabeledPods() {
      Map<Integer, Mask> masks = buffers.computeMasks();
      List<Mask> labeledMasks = frame.truth().instances().stream().map(Instance::mask).toList();
      return scene.pods().stream()
          .filter(pod -> labeledMasks.contains(masks.get(pod.getPodObjectId())))
          .toList();
    }

    /// Returns the mask of `pod` without occlusion.
    Mask renderAmodalMask(Pod pod) {
      return Renderer.renderScene(
              pod.meshes(), scene.lighting(), pinholeCamera, new SplittableRandom(0))
          .computeMasks()
          .get(pod.getPodObjectId());
    }
  }

  @Test
  void generatesExpectedFractionsOfOverlappingAndOccludedPods() {
    int podCount = 0;
    int clusteredCount = 0;
    int occludedCount = 0;
    for (Rendering rendering : RENDERINGS) {
      List<Pod> labeledPods = rendering.getLabeledPods();
      List<Mask> amodalMasks = labeledPods.stream().map(rendering::renderAmodalMask).toList();
      Map<Integer, Mask> visibleMasks = rendering.buffers.computeMasks();
      for (int i = 0; i < amodalMasks.size(); i++) {
        Mask amodalMask = amodalMasks.get(i);
        podCount++;
        clusteredCount +=
            amodalMasks.stream()
                        .filter(otherMask -> otherMask.computeIntersectionArea(amodalMask) > 0)
                        .count()
                    > 1
                ? 1
                : 0;
        occludedCount +=
            visibleMasks.get(labeledPods.get(i).getPodObjectId()).computeArea()
                    < 0.9 * amodalMask.computeArea()
                ? 1
                : 0;
      }
    }
    System.out.printf(
        "%d pods: %d clustered, %d at least 10%% occluded%n",
        podCount, clusteredCount, occludedCount);
    assertThat((double) clusteredCount / podCount).isBetween(1 / 3.0, 0.65);
    assertThat((double) occludedCount / podCount).isBetween(0.2, 0.5);
  }

  @Test
  void generatesPodsInWorkingRangeWithVisibleStalkBend() {
    DoubleSummaryStatistics depthStatistics = new DoubleSummaryStatistics();
    List<Double> bendAngles = new ArrayList<>();
    for (Rendering rendering : RENDERINGS) {
      for (Pod pod : rendering.getLabeledPods()) {
        depthStatistics.accept(rendering.pinholeCamera.toCameraFrame(pod.center()).z());
        Stalk stalk = pod.stalk();
        assertThat(2 * stalk.radius()).isBetween(0.006, 0.010);
        List<Point> bendPoints =
            Stream.of(
                    stalk.neck().get(stalk.neck().size() - 2),
                    stalk.neck().getLast(),
                    stalk.shaft().get(1))
                .map(point ->
                    rendering.frame.camera().project(rendering.pinholeCamera.toCameraFrame(point)))
                .toList();
        bendAngles.add(
            Math.abs(
                getAngleDegrees(bendPoints.get(0), bendPoints.get(1))
                    - getAngleDegrees(bendPoints.get(1), bendPoints.get(2))));
      }
    }
    assertThat(depthStatistics.getMin()).isBetween(0.4, 0.5);
    assertThat(depthStatistics.getMax()).isBetween(2.0, 2.2);
    assertThat(bendAngles.stream().filter(degrees -> degrees > 15).count())
        .isGreaterThan((long) (0.95 * bendAngles.size()));
  }

  private static double getAngleDegrees(Point startPoint, Point endPoint) {
    return Math.toDegrees(Math.atan2(endPoint.x() - startPoint.x(), endPoint.y() - startPoint.y()));
  }

  @Test
  void rendersConsistentMasksDepthAndCenterlines() {
    for (Rendering rendering : RENDERINGS) {
      GroundTruth groundTruth = rendering.frame.truth();
      for (GroundTruth.FruitStalkIndexPair indexPair : groundTruth.pairs()) {
        assertThat(groundTruth.instances().get(indexPair.fruitIndex()).className())
            .isEqualTo("pod");
        Mask stalkMask = groundTruth.instances().get(indexPair.stalkIndex()).mask();
        stalkMask.forEachRun((y, x, _) -> {
          Vector3 surfacePoint =
              rendering
                  .frame
                  .camera()
                  .deproject(
                      new Point(x + 0.5, y + 0.5),
                      1 / rendering.buffers.inverseDepth()[y * 640 + x]);
          assertThat(getDistanceToPolyline(surfacePoint, indexPair.centerline()))
              .isLessThan(0.0051);
        });
      }
    }
  }

  private static double getDistanceToPolyline(Vector3 point, List<Vector3> polyline) {
    double minDistance = Double.MAX_VALUE;
    for (int i = 1; i < polyline.size(); i++) {
      Vector3 segment = polyline.get(i).minus(polyline.get(i - 1));
      double segmentFraction =
          Math.clamp(point.minus(polyline.get(i - 1)).dot(segment) / segment.dot(segment), 0, 1);
      minDistance =
          Math.min(
              minDistance,
              point.distanceTo(polyline.get(i - 1).plus(segment.times(segmentFraction))));
    }
    return minDistance;
  }

  @Test
  void addsDepthNoiseOfTwoMillimetersAtOneMeterGrowingQuadratically() {
    assertThat(Math.sqrt(computeMeanErrorMetric("pod", 0.9, 1.1, error -> error * error)))
        .isBetween(0.0017, 0.0024);
    assertThat(Math.sqrt(computeMeanErrorMetric("pod", 1.9, 2.1, error -> error * error)))
        .isBetween(0.0068, 0.0096);
  }

  @Test
  void corruptsThirdOfStalkDepthAndMoreWithDistance() {
    assertThat(computeMeanErrorMetric("stalk", 0.4, 1, error -> Math.abs(error) < 0.01 ? 0 : 1))
        .isBetween(0.30, 0.37);
    assertThat(computeMeanErrorMetric("stalk", 0.4, 1, error -> error > 0.01 ? 1 : 0))
        .isBetween(0.12, 0.21);
    assertThat(computeMeanErrorMetric("stalk", 1.8, 2.3, error -> Math.abs(error) < 0.04 ? 0 : 1))
        .isBetween(0.45, 0.62);
  }

  /// Returns the mean of `errorMetric` over the pixels of `className` with a true depth in
  /// `[minDepth, maxDepth]`. The error is NaN for invalid depth, and NaN results are skipped.
  private static double computeMeanErrorMetric(
      String className, double minDepth, double maxDepth, DoubleUnaryOperator errorMetric) {
    DoubleStream.Builder values = DoubleStream.builder();
    for (Rendering rendering : RENDERINGS) {
      for (Instance instance : rendering.frame.truth().instances()) {
        instance
            .mask()
            .forEachRun((y, x1, x2) -> {
              for (int x = x1; x < x2; x++) {
                double trueDepth = 1 / rendering.buffers.inverseDepth()[y * 640 + x];
                double measuredDepth = rendering.frame.depth().metres(x, y);
                if (instance.className().equals(className)
                    && trueDepth >= minDepth
                    && trueDepth <= maxDepth) {
                  values.add(
                      errorMetric.applyAsDouble(
                          measuredDepth == 0 ? Double.NaN : measuredDepth - trueDepth));
                }
              }
            });
      }
    }
    return values.build().filter(Double::isFinite).average().orElseThrow();
  }

  @Test
  void treatsUnripePodsAndLeafStalksAsUnlabeledDistractors() {
    assertThat(
            RENDERINGS.stream()
                .flatMap(rendering -> rendering.getLabeledPods().stream())
                .map(Pod::ripeness)
                .distinct())
        .containsExactlyInAnyOrderElementsOf(Ripeness.LABELED_STAGES);
    assertThat(
            RENDERINGS.stream()
                .flatMap(rendering -> rendering.frame.truth().distractors().stream())
                .map(Instance::className)
                .distinct())
        .containsExactlyInAnyOrder("unripe-pod", "leaf-stalk");
  }
}
