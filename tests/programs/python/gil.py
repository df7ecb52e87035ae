"""The main thread waits for input with the GIL held, "eager" wants it, and "idle" does not.

With "held" or "released" it crashes in that state instead.
"""

import ctypes
import sys
import time

import stage

holding = ctypes.PyDLL(None)


def eager():
    stage.arrived.release()
    while True:
        time.sleep(0.001)


if sys.argv[1:]:
    stage.spawn("idle", stage.park)
    (holding if sys.argv[1] == "held" else ctypes.CDLL(None)).strlen(None)
if hasattr(sys, "setswitchinterval"):
    sys.setswitchinterval(1000)
stage.spawn("idle", stage.park)
stage.spawn("eager", eager)
holding.write(1, b"{}\n", 3)
holding.getchar()
