package dev.pydx.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StrongComponentsTest {
  private static final int NODES = 10;

  @Property(seed = "1", tries = 300)
  void nodesShareANumberExactlyIfEachReachesTheOther(@ForAll long seed) {
    Random random = new Random(seed);
    int[][] edges = new int[NODES][];
    boolean[][] reaches = new boolean[NODES][NODES];
    for (int node = 0; node < NODES; node++) {
      edges[node] = random.ints(random.nextInt(3), 0, NODES).toArray();
      for (int next : edges[node]) {
        reaches[node][next] = true;
      }
    }
    for (int via = 0; via < NODES; via++) {
      for (int pair = 0; pair < NODES * NODES; pair++) {
        reaches[pair / NODES][pair % NODES] |=
            reaches[pair / NODES][via] && reaches[via][pair % NODES];
      }
    }

    int[] cycles = StrongComponents.cycles(edges);

    for (int one = 0; one < NODES; one++) {
      for (int other = 0; other < NODES; other++) {
        assertThat(cycles[one] > 0 && cycles[one] == cycles[other])
            .isEqualTo(reaches[one][other] && reaches[other][one]);
      }
    }
  }
}
