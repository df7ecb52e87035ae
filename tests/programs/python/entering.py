"""Leaves a thread as 3.11 and 3.12 do for an instant: its _PyCFrame does not name a frame yet."""

import ctypes
import os
import sys

import stage

WORD = ctypes.sizeof(ctypes.c_void_p)
CFRAME = 7 * WORD
CURRENT_FRAME = WORD if sys.version_info < (3, 12) else 0
states = []


def word(address):
    return ctypes.c_size_t.from_address(address)


def run():
    ctypes.pythonapi.PyThreadState_Get.restype = ctypes.c_size_t
    states.append(ctypes.pythonapi.PyThreadState_Get())
    stage.park()


stage.spawn("entering", run)
word(word(states[0] + CFRAME).value + CURRENT_FRAME).value = 0xDEAD0000
os.write(1, b"{}\n")
os.read(0, 1)
os._exit(0)
