package org.lotuspick.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PercentilesTest {
  @Test
  void selectsUpperMedian() {
    assertThat(Percentiles.computeMedian(DoubleStream.of(4, 1, 3, 2))).isEqualTo(3);
    assertThat(Percentiles.computeMedian(DoubleStream.of(9, 1, 3))).isEqualTo(3);
    assertThat(Percentiles.computeMedian(DoubleStream.empty())).isNaN();
  }

  @ParameterizedTest
  @CsvSource({"1,1", "99,99", "100,99", "101,100", "512,507"})
  void selectsP99ByNearestRank(int sampleCount, double expectedValue) {
    assertThat(Percentiles.computeP99(IntStream.rangeClosed(1, sampleCount).asDoubleStream()))
        .isEqualTo(expectedValue);
  }
}
