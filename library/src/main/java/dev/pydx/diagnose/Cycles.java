package dev.pydx.diagnose;

import dev.pydx.diagnose.WaitGraph.Edge;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The cycles of a wait-for graph, of which no two share a thread. */
final class Cycles {
  private Cycles() {}

  static List<List<Edge>> of(WaitGraph graph) {
    Map<Waiter, List<Edge>> edges = new LinkedHashMap<>();
    graph.stuck().forEach(waiter -> edges.put(waiter, new ArrayList<>(graph.edges(waiter))));
    // With the dead ends gone, a walk along any edges must come round.
    while (edges.values().removeIf(List::isEmpty)) {
      edges.values().forEach(out -> out.removeIf(edge -> !edges.containsKey(edge.to())));
    }
    List<List<Edge>> cycles = new ArrayList<>();
    Set<Waiter> visited = new HashSet<>();
    for (Waiter start : edges.keySet()) {
      List<Edge> path = new ArrayList<>();
      Map<Waiter, Integer> positions = new HashMap<>();
      Waiter at = start;
      while (visited.add(at)) {
        positions.put(at, path.size());
        path.add(edges.getOrDefault(at, List.of()).getFirst());
        at = path.getLast().to();
      }
      Integer closes = positions.get(at);
      if (closes != null) {
        cycles.add(List.copyOf(path.subList(closes, path.size())));
      }
    }
    return cycles;
  }
}
