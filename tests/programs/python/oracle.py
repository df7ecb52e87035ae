"""oracle.py lines|floats: prints what the interpreter makes of line tables, or of floats."""

import binascii
import ctypes
import json
import random
import struct
import sys


def code_objects(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            for inner in code_objects(constant):
                yield inner


def lines():
    with open(json.decoder.__file__.rstrip("c")) as file:
        source = file.read()
    source += "def far():\n x = [" + "\n" * 5000 + "f(" + "x, " * 200 + ")]\n for y in x:\n  pass\n"
    for code in code_objects(compile(source, "source", "exec")):
        table = code.co_linetable if sys.version_info >= (3, 10) else code.co_lnotab
        offsets = range(0, len(code.co_code), 2)
        found = [ctypes.pythonapi.PyCode_Addr2Line(ctypes.py_object(code), at) for at in offsets]
        words = [binascii.hexlify(table).decode(), code.co_firstlineno] + found
        print(" ".join(map(str, words)))


def floats():
    random.seed(1)
    values = [struct.unpack("d", struct.pack("Q", random.getrandbits(64)))[0] for _ in range(2000)]
    values += [digits * 10.0**power for digits in (1, 2, 1.5, 123456) for power in range(-323, 300)]
    for value in values:
        print("%d %r" % (struct.unpack("q", struct.pack("d", value))[0], value))


{"lines": lines, "floats": floats}[sys.argv[1]]()
