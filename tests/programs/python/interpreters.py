"""The thread "host" waits inside a sub-interpreter. With "own", that has a GIL of its own.

With "borrowed" the main thread creates it, and "host" runs it with the main thread's state.
"""

import os
import sys

import embedding
import stage

entered, tell = os.pipe()
never, _ = os.pipe()
INSIDE = """import os
def inside():
    return os.write(%d, b"x"), os.read(%d, 1)
inside()
""" % (tell, never)


def host():
    stage.note_os_id()
    stage.arrived.release()
    if sys.argv[1] == "borrowed":
        _xxsubinterpreters.run_string(created, INSIDE)
    else:
        embedding.run_in_new_interpreter(INSIDE, sys.argv[1] == "own")


if sys.argv[1] == "borrowed":
    import _xxsubinterpreters

    created = _xxsubinterpreters.create()
stage.spawn("host", host)
os.read(entered, 1)
stage.report()
