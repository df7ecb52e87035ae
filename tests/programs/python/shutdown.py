"""Waits once while the interpreter is being finalised, and once more after that."""

import os

import embedding


class Late(object):
    def __del__(self, write=os.write, read=os.read):
        return write(1, b"{}\n"), read(0, 1)


embedding.wait_at_exit()
late = Late()
