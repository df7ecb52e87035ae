"""Waits for a line of input in a thread called "napper", as the arguments say."""

import ctypes
import os
import sys
import threading


def nap():
    print("ready", os.readlink("/proc/self"), threading.get_native_id(), flush=True)
    sys.stdin.readline()
    print("done", flush=True)
    os._exit(0)


threading.Thread(target=nap, name="napper").start()
if "exit-main" in sys.argv:
    ctypes.CDLL(None).syscall(60, 0)
