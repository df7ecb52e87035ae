"""stopwatch.py THREADS DEPTH [MEGABYTES]: deep.py, whose busy thread times its own pauses.

On SIGUSR1 it prints two figures in seconds, and starts anew: the longest gap between two turns of
its loop, and the longest that is left when the time spent waiting for a CPU is taken off.
"""

from __future__ import annotations

import os
import signal
import time

import deep


def busy() -> None:
    longest = [0.0, 0.0]
    asked: list[int] = []
    signal.signal(signal.SIGUSR1, lambda number, _: asked.append(number))
    statistics = os.open("/proc/thread-self/schedstat", os.O_RDONLY)

    def queued() -> float:
        return int(os.pread(statistics, 100, 0).split()[1]) / 1e9

    print("READY", os.getpid(), flush=True)
    before, queued_before = time.monotonic(), queued()
    end = before + deep.LIFETIME
    while before < end:
        # The wait is read on both sides of the clock, so that none falls between the two.
        queued_early = queued()
        now = time.monotonic()
        gap = now - before
        longest = [max(longest[0], gap), max(longest[1], gap - (queued() - queued_before))]
        before, queued_before = now, queued_early
        if asked:
            asked.clear()
            print(*longest, flush=True)
            longest = [0.0, 0.0]


if __name__ == "__main__":
    deep.main(busy)
