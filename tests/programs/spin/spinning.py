"""spinning.py LIBRARY FUNCTION [released] [company]: calls a function of loops.c.

It holds the GIL unless "released". With "company" another Python thread waits for input.
"""

import ctypes
import os
import sys
import threading


def enter():
    load = ctypes.CDLL if "released" in sys.argv else ctypes.PyDLL
    getattr(load(sys.argv[1]), sys.argv[2])()


if "company" in sys.argv:
    threading.Thread(target=os.read, args=(0, 1), daemon=True).start()
enter()
