"""Reports the addresses of objects, with what the interpreter says of each."""

import ctypes
import gc
import sys

import stage


class Widget(object):
    pass


untracked = [1]
ctypes.pythonapi.PyObject_GC_UnTrack(ctypes.py_object(untracked))
widget = Widget()
holders = [widget] * 40
number = float(len(holders))
text = ctypes.create_string_buffer(b"no object at all" * 10)
assert gc.is_tracked(widget) and not gc.is_tracked(untracked)
count = sys.getrefcount(widget) - 1
stage.report(
    widget=id(widget),
    count=count,
    untracked=id(untracked),
    number=id(number),
    type=id(float),
    text=ctypes.addressof(text),
)
