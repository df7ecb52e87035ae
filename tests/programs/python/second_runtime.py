"""second_runtime.py local|deep|namespace LIBRARY: loads another runtime and leaves it alone."""

import ctypes
import os
import sys

import stage

how, library = sys.argv[1:]
if how == "namespace":
    dlmopen = ctypes.CDLL(None).dlmopen
    dlmopen.restype = ctypes.c_void_p
    assert dlmopen(ctypes.c_long(-1), library.encode(), os.RTLD_NOW)
else:
    ctypes.CDLL(library, os.RTLD_LOCAL | (os.RTLD_DEEPBIND if how == "deep" else 0))
stage.report()
