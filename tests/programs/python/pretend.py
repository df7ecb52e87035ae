"""pretend.py HEX: changes the version in the runtime's debug offsets (3.13 and later)."""

import ctypes
import sys

import stage

(ctypes.c_uint64 * 2).in_dll(ctypes.pythonapi, "_PyRuntime")[1] = int(sys.argv[1], 16)
stage.report()
