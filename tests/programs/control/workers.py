"""Crashes a worker that is started in the named way, and survives it."""

import ctypes
import multiprocessing
import sys


def crash_in_worker():
    ctypes.string_at(0)


if __name__ == "__main__":
    worker = multiprocessing.get_context(sys.argv[1]).Process(target=crash_in_worker)
    worker.start()
    worker.join()
    print(worker.exitcode)
