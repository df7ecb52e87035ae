package dev.pydx.target.live;

import dev.pydx.target.Limitation;
import dev.pydx.target.NativeThread;
import dev.pydx.target.Target;
import java.util.List;
import java.util.function.Function;

/** How a live target gets its threads to stand still. */
interface ThreadSource {
  /** As {@link Target#snapshot}. */
  <T> T snapshot(Target.Detail detail, Function<List<NativeThread>, T> reader);

  /** What was amiss in the latest snapshot. */
  List<Limitation> limitations();
}
