"""A healthy program with a thread in every kind of wait."""

import concurrent.futures
import contextlib
import functools
import multiprocessing
import queue
import threading

from stage import mark, rest, settle, start

LONG = 100000
ledger = threading.Lock()
reentrant = threading.RLock()
changed = threading.Condition(threading.Lock())
ready = threading.Event()
slots = threading.Semaphore(0)
jobs = queue.Queue()
simple = queue.SimpleQueue()
shared = multiprocessing.Lock()
tokens = multiprocessing.Semaphore(0)
signal = threading.Lock()
wrapped = threading.Lock()
stale = threading.Lock()
shards = {"users": [threading.Lock(), threading.Lock()]}


class Cache:
    registry = threading.Lock()

    def __init__(self):
        self._lock = threading.Lock()

    def get(self):
        with self._lock:
            pass

    def register(self):
        with self.registry:
            pass


cache = Cache()


@contextlib.contextmanager
def wrapping():
    mark("wrapped")
    with wrapped:
        yield


def holder(others):
    mark("ledger")
    with ledger:
        try:
            mark("reentrant")
            with reentrant, cache._lock, others[0]._lock, Cache.registry:
                for _ in range(2):
                    with shards["users"][1], wrapping():
                        mark("shared")
                        with shared:
                            ready.wait()
        except KeyError:
            pass


def left_its_block():
    with stale:
        pass
    ready.wait()


def take_and_return():
    stale.acquire()


def enter(lock):
    with lock:
        pass


def by_item():
    with shards["users"][1]:
        pass


def on_condition():
    with changed:
        changed.wait()


def in_lent_lock():
    with changed:
        ready.wait()


def with_closure():
    private = threading.Lock()
    private.acquire()

    def closure():
        private.acquire()

    return closure


def main():
    def make():
        other = Cache()
        return start(holder, [other]), other.get

    owner, get = make()
    threads = [owner, start(left_its_block), start(on_condition)]
    settle(*threads)
    threads.append(start(in_lent_lock))
    settle(threads[-1])
    take_and_return()
    mark("signal")
    signal.acquire()
    executor = concurrent.futures.ThreadPoolExecutor(1, "runner")
    outcome = executor.submit(ready.wait)
    calls = {
        "lock": lambda: enter(ledger),
        "timed": lambda: ledger.acquire(timeout=LONG),
        "rlock": lambda: enter(reentrant),
        "global_attribute": cache.get,
        "own_attribute": get,
        "class_attribute": cache.register,
        "item": by_item,
        "closure": with_closure(),
        "wrapped": lambda: enter(wrapped),
        "stale": lambda: enter(stale),
        "lent": lambda: enter(changed),
        "signal": lambda: signal.acquire(),
        "through_c": functools.partial(next, iter(simple.get, None)),
        "timed_event": lambda: ready.wait(LONG),
        "semaphore": lambda: slots.acquire(),
        "queue": lambda: jobs.get(),
        "future": lambda: outcome.result(),
        "join": owner.join,
        "timed_join": lambda: owner.join(LONG),
        "shared": lambda: enter(shared),
        "tokens": lambda: tokens.acquire(),
    }
    threads += [start(call, name=name) for name, call in calls.items()]
    settle(*threads, *executor._threads)
    rest(ledger_at=hex(id(ledger)), jobs_at=hex(id(jobs)))


if __name__ == "__main__":
    main()
