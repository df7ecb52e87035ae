"""limit.py DEPTH: waits that many calls deep."""

import os
import sys


def descend(depth):
    return descend(depth - 1) if depth > 1 else (os.write(1, b"{}\n"), os.read(0, 1))


sys.setrecursionlimit(1 << 20)
descend(int(sys.argv[1]))
