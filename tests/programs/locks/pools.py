"""pools.py CASE: a multiprocessing.Pool that has lost a worker, or only seems to have."""

import multiprocessing
import os
import signal
import sys
import threading
import time

from stage import announce, blocked, rest, until


def die(number):
    if number == 1:
        os.kill(os.getpid(), signal.SIGKILL)


def pids(pool):
    return {worker.pid for worker in list(pool._pool)}


def idles(pid):
    """A worker waits for the lock of the task queue, or reads the length of a task."""
    with open("/proc/%d/syscall" % pid) as file:
        words = file.read().split()
    return (words[0] == "0" and words[3] == "0x4") or blocked(pid)


def await_replacement(pool, before):
    until(lambda: len(pids(pool)) == len(before) and pids(pool) != before)
    until(lambda: all(idles(pid) for pid in pids(pool)))


def lost(method="fork"):
    pool = multiprocessing.get_context(method).Pool(2)
    before = pids(pool)
    result = pool.map_async(die, range(3), 1)
    await_replacement(pool, before)
    until(lambda: result._number_left == 1)
    announce(workers=sorted(pids(pool)))
    result.get()


def lost_spawned():
    lost("spawn")


def killed_while_idle():
    pool = multiprocessing.get_context("fork").Pool(1)
    before = pids(pool)
    until(lambda: all(idles(pid) for pid in before))
    os.kill(min(before), signal.SIGKILL)
    await_replacement(pool, before)
    result = pool.apply_async(abs, (1,))
    announce(workers=sorted(pids(pool)))
    result.get()


def healthy():
    """Pools that are idle, busy, slow, fed slowly, and held up by a callback."""
    context = multiprocessing.get_context("fork")
    idle, busy, slow, starved, calling = (context.Pool(2) for _ in range(5))
    never, called = threading.Event(), threading.Event()

    def trickle():
        yield 1
        never.wait()

    def callback(result):
        called.set()
        never.wait()

    def feed():
        while True:
            busy.map(time.sleep, [0.01] * 4)

    idle.map(abs, range(4))
    threading.Thread(target=feed, daemon=True).start()
    slow.apply_async(time.sleep, (100000,))
    next(starved.imap(abs, trickle()))
    calling.apply_async(abs, (1,), callback=callback)
    called.wait()
    rest()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
