"""What the programs here share: starting threads, and saying when they have come to rest."""

import json
import os
import sys
import threading
import time

FUTEX = "202"
said = {}


def start(target, *args, name=None):
    thread = threading.Thread(target=target, args=args, name=name or target.__name__, daemon=True)
    thread.start()
    return thread


def mark(label):
    """Notes the line after the caller's, as an oracle for where a lock is taken."""
    frame = sys._getframe(1)
    file = os.path.basename(frame.f_code.co_filename)
    said[label] = "%s (%s:%d)" % (frame.f_code.co_name, file, frame.f_lineno + 1)


def until(condition):
    while not condition():
        time.sleep(0.005)


def sleep_of(thread):
    """How often a thread has left the CPU, if it sleeps on a futex."""
    with open("/proc/%d/task/%d/syscall" % (thread, thread)) as file:
        call = file.read().split()[0]
    with open("/proc/%d/task/%d/status" % (thread, thread)) as file:
        status = file.read()
    return call == FUTEX and "\nState:\tS" in status and status.split("voluntary_ctxt", 1)[1]


def blocked(*threads):
    """Whether threads all wait at once, and for longer than they would for the GIL."""
    before = [sleep_of(thread) for thread in threads]
    time.sleep(0.03)
    return all(before) and before == [sleep_of(thread) for thread in threads]


def settle(*threads):
    until(lambda: blocked(*(thread.native_id for thread in threads)))


def announce(**facts):
    facts = dict(said, **facts)
    facts.setdefault("pid", os.getpid())
    facts["threads"] = {thread.name: thread.native_id for thread in threading.enumerate()}
    os.write(1, json.dumps(facts).encode() + b"\n")


def rest(**facts):
    """The main thread stays able to run, as in a server."""
    announce(**facts)
    os.read(0, 1)
    os._exit(0)
