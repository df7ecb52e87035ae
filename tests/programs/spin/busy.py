"""busy.py SCENE: a healthy program that is never idle. It prints a line when it has begun."""

import asyncio
import ctypes
import os
import sys
import threading


def ready():
    os.write(1, b"{}\n")


def empty_loop():
    ready()
    while True:
        pass


def callback():
    ready()
    any(iter(lambda: False, True))


def builtin():
    ready()
    sum(range(1 << 62))


def collecting():
    import gc

    kept = [[] for _ in range(20000)]
    ready()
    while kept:
        gc.collect()


def tasks():
    async def yielding():
        while True:
            await asyncio.sleep(0)

    async def main():
        ready()
        await asyncio.gather(*(yielding() for _ in range(10)))

    asyncio.run(main())


def greenlets():
    from greenlet import greenlet

    def bounce(other):
        while True:
            pair[other].switch(1 - other)

    pair = [greenlet(bounce), greenlet(bounce)]
    ready()
    pair[0].switch(1)


def matrices():
    import numpy

    matrix = numpy.ones((1500, 1500))
    ready()
    while True:
        matrix @ matrix


def one_numpy_call():
    import numpy

    ones = numpy.broadcast_to(1.0, (1 << 50,))
    ready()
    ones.sum()


def openmp():
    """With OMP_WAIT_POLICY=active, the team spins while it waits for the next region."""
    gomp = ctypes.CDLL("libgomp.so.1")
    gomp.GOMP_parallel(gomp.omp_get_thread_num, None, 2, 0)
    ready()
    threading.Event().wait()


globals()[sys.argv[1]]()
