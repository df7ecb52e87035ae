"""Loads the libraries named, and two calls deep either crashes in the first or waits for input."""

import ctypes
import sys

libraries = [ctypes.CDLL(path) for path in sys.argv[2:]]


def inner():
    if sys.argv[1] == "crash":
        libraries[0].crash()
    print("ready")
    sys.stdin.readline()


def outer():
    inner()


outer()
