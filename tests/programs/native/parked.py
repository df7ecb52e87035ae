"""Blocks two threads beneath calls that go from Python to C and back, and prints "parked"."""

import os
import sys
import threading

forever = threading.Lock()
forever.acquire()
arrived = threading.Semaphore(0)


def descend(depth, leaf):
    if depth == 0:
        return leaf()
    return sorted([depth - 1], key=lambda rest: descend(rest, leaf))


def wait():
    arrived.release()
    forever.acquire()


def read():
    print("parked")
    sys.stdout.flush()
    os.read(0, 1)


thread = threading.Thread(target=descend, args=(2, wait))
thread.daemon = True
thread.start()
arrived.acquire()
descend(2, read)
