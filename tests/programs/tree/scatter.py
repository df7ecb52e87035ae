"""Leaves descendants that are hard to end, prints their pids and its own, and waits for ever."""

import ctypes
import json
import os
import signal
import subprocess
import time

PR_SET_PDEATHSIG = 1


def haunt():
    return os.write(ready, b"%d" % os.getpid()), time.sleep(600)


def orphan():
    """A daemon in a session of its own, whose parent has gone."""
    parent = os.fork()
    if parent == 0:
        os.setsid()
        if os.fork() == 0:
            haunt()
        os._exit(0)
    os.waitpid(parent, 0)
    return int(os.read(arrivals, 20))


def linger():
    return print(json.dumps(pids), flush=True), time.sleep(600)


signal.signal(signal.SIGTERM, signal.SIG_IGN)
ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
arrivals, ready = os.pipe()
stopped = subprocess.Popen(["sleep", "600"])
stopped.send_signal(signal.SIGSTOP)
pids = {"pid": os.getpid(), "orphan": orphan(), "stopped": stopped.pid}
linger()
