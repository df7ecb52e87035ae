package dev.pydx.target.live;

import dev.pydx.target.KernelView.Ends;
import dev.pydx.target.control.UnixPeers;
import dev.pydx.target.proc.Sockets;
import dev.pydx.target.proc.Task;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds the processes at the ends of pipes and Unix sockets, by the descriptors of them all. */
final class ChannelSearch {
  static final String PIPE = "pipe:[";
  private static final int MOST_DESCRIPTORS = 200_000;

  private final Map<String, Ends> ends = new HashMap<>();
  private final Map<String, String> peers = new HashMap<>();

  private ChannelSearch() {}

  static Map<String, Ends> of(Task task, Set<String> files) {
    ChannelSearch search = new ChannelSearch();
    for (int descriptor : task.descriptors()) {
      task.link("fd/" + descriptor).filter(file -> file.startsWith(PIPE)).ifPresent(search::want);
    }
    for (String socket : files.stream().filter(file -> file.startsWith(Sockets.PREFIX)).toList()) {
      UnixPeers.of(Sockets.inode(socket))
          .ifPresent(peer -> search.pair(socket, Sockets.file(peer)));
    }
    return search.ends.isEmpty() || search.run() ? search.ends : Map.of();
  }

  private void want(String file) {
    ends.put(file, new Ends(new TreeSet<>(), new TreeSet<>()));
  }

  private void pair(String one, String other) {
    want(one);
    want(other);
    peers.put(one, other);
    peers.put(other, one);
  }

  private boolean run() {
    int seen = 0;
    for (int pid : Task.processes()) {
      Task process = Task.of(pid);
      for (int descriptor : process.descriptors()) {
        if (++seen > MOST_DESCRIPTORS) {
          return false;
        }
        String file = process.link("fd/" + descriptor).orElse("");
        Ends found = ends.get(peers.getOrDefault(file, file));
        if (found != null) {
          if (process.isOpenToRead(descriptor)) {
            found.readers().add(pid);
          }
          if (process.isOpenToWrite(descriptor)) {
            found.writers().add(pid);
          }
        }
      }
    }
    return true;
  }
}
