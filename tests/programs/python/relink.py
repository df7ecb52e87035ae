"""relink.py cycle|self|wild|junk: damages the link from the frame of "middle" to its caller."""

import ctypes
import os
import sys

WORD = ctypes.sizeof(ctypes.c_void_p)
junk = ctypes.create_string_buffer(b"\x01" * 1000)


def word(address):
    return ctypes.c_size_t.from_address(address)


def address_of(frame):
    if sys.version_info < (3, 11):
        return id(frame)
    return word(id(frame) + object.__basicsize__ + WORD).value


def inner():
    own, link, caller = map(address_of, (sys._getframe(0), sys._getframe(1), sys._getframe(2)))
    targets = {"cycle": own, "self": link, "wild": 0xDEAD0000, "junk": ctypes.addressof(junk)}
    while word(link).value != caller:
        link += WORD
    word(link).value = targets[sys.argv[1]]
    os.write(1, b"{}\n")
    os.read(0, 1)
    os._exit(0)


def middle():
    inner()


middle()
