"""call.py LIBRARY FUNCTION: calls a C function that takes nothing."""

import ctypes
import sys

getattr(ctypes.CDLL(sys.argv[1]), sys.argv[2])()
