package dev.pydx.binary.dwarf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RangeIndexTest {
  @Property(seed = "1", tries = 200)
  void findsWhatALinearSearchFinds(@ForAll long seed) {
    Random random = new Random(seed);
    long[] starts = random.longs(40, 0, 100).toArray();
    long[] sizes = random.longs(40, 0, 20).toArray();
    RangeIndex index = new RangeIndex();
    for (int i = 0; i < starts.length; i++) {
      index.add(starts[i], starts[i] + sizes[i], i);
    }
    for (int address = 0; address < 125; address++) {
      long at = address;
      int[] holders =
          IntStream.range(0, 40)
              .filter(i -> starts[i] <= at && at < starts[i] + sizes[i])
              .toArray();
      long last = IntStream.of(holders).mapToLong(i -> starts[i]).max().orElse(-1);
      assertThat(index.findAll(at))
          .containsExactlyInAnyOrder(
              IntStream.of(holders).filter(i -> starts[i] == last).asLongStream().toArray());
      assertThat(index.highest(at)).isEqualTo(IntStream.of(holders).max().orElse(-1));
    }
  }
}
