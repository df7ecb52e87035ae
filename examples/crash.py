"""Dies of a segmentation fault. Try: ./pydx run -- python3 examples/crash.py"""

import ctypes


def warn(message: bytes) -> None:
    # The bug: CDLL releases the GIL for each call, and Python's own C API needs it.
    api = ctypes.CDLL(None)
    api.PyErr_SetString(ctypes.py_object(ValueError), message)


warn(b"the last row is empty")
