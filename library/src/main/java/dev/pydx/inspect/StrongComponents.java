package dev.pydx.inspect;

import java.util.Arrays;

/** Tarjan's algorithm, without recursion, since a ring may have any number of nodes. */
final class StrongComponents {
  private static final int CLOSED = Integer.MAX_VALUE;

  private final int[][] edges;
  private final int[] order;
  private final int[] lowest;
  private final int[] nextEdge;
  private final int[] path;
  private final int[] open;
  private final int[] cycles;
  private int visited;
  private int opened;
  private int found;

  private StrongComponents(int[][] edges) {
    this.edges = edges;
    this.order = new int[edges.length];
    this.lowest = new int[edges.length];
    this.nextEdge = new int[edges.length];
    this.path = new int[edges.length];
    this.open = new int[edges.length];
    this.cycles = new int[edges.length];
  }

  /** For each node on a cycle, a number from 1 that it shares with those it is on one with. */
  static int[] cycles(int[][] edges) {
    StrongComponents components = new StrongComponents(edges);
    for (int node = 0; node < edges.length; node++) {
      if (components.order[node] == 0) {
        components.search(node);
      }
    }
    return components.cycles;
  }

  private void search(int root) {
    int depth = 0;
    path[0] = enter(root);
    while (depth >= 0) {
      int node = path[depth];
      if (nextEdge[node] < edges[node].length) {
        int next = edges[node][nextEdge[node]++];
        if (order[next] == 0) {
          path[++depth] = enter(next);
        } else {
          lowest[node] = Math.min(lowest[node], order[next]);
        }
      } else {
        if (lowest[node] == order[node]) {
          close(node);
        }
        if (--depth >= 0) {
          lowest[path[depth]] = Math.min(lowest[path[depth]], lowest[node]);
        }
      }
    }
  }

  private int enter(int node) {
    order[node] = ++visited;
    lowest[node] = visited;
    open[opened++] = node;
    return node;
  }

  private void close(int root) {
    boolean cyclic =
        open[opened - 1] != root || Arrays.stream(edges[root]).anyMatch(next -> next == root);
    int number = cyclic ? ++found : 0;
    int node;
    do {
      node = open[--opened];
      order[node] = CLOSED;
      cycles[node] = number;
    } while (node != root);
  }
}
