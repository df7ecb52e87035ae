"""deep.py THREADS DEPTH [MEGABYTES]: THREADS threads parked at DEPTH, and a busy main thread.

It holds MEGABYTES of touched memory, prints "READY pid", and spins until it is ended.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import Callable

LIFETIME = 600

parked = threading.Semaphore(0)
forever = threading.Lock()
ballast: list[bytes] = []


def descend(depth: int, leaf: Callable[[], None]) -> None:
    if depth > 1:
        return descend(depth - 1, leaf)
    return leaf()


def park() -> None:
    parked.release()
    forever.acquire()


def busy() -> None:
    print("READY", os.getpid(), flush=True)
    end = time.monotonic() + LIFETIME
    while time.monotonic() < end:
        total = 0
        for i in range(2000):
            total += i


def main(work: Callable[[], None]) -> None:
    threads, depth = int(sys.argv[1]), int(sys.argv[2])
    ballast.append(b"x" * ((int(sys.argv[3]) if sys.argv[3:] else 0) << 20))
    sys.setrecursionlimit(depth + 1000)
    forever.acquire()
    for _ in range(threads):
        threading.Thread(target=descend, args=(depth, park), daemon=True).start()
        parked.acquire()
    descend(depth, work)


if __name__ == "__main__":
    main(busy)
