"""work.py cpu|threads|processes|nothing: does a fixed amount of work, and prints its seconds."""

import os
import sys
import threading
import time


def cpu() -> None:
    total = 0
    for i in range(20_000_000):
        total += i * i


def threads() -> None:
    for _ in range(5000):
        thread = threading.Thread(target=nothing)
        thread.start()
        thread.join()


def processes() -> None:
    for _ in range(500):
        os.waitpid(os.posix_spawn("/bin/true", ["true"], {}), 0)


def nothing() -> None:
    pass


if __name__ == "__main__":
    start = time.perf_counter()
    globals()[sys.argv[1]]()
    print(time.perf_counter() - start)
