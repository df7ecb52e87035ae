"""Starts four workers, of which the third waits elsewhere, and prints their pids.

Usage: ranks.py fork|exec VARIABLE   A forked worker sets its rank itself; VARIABLE may be "none".
"""

import json
import os
import subprocess
import sys


def all_reduce():
    return os.write(ready, b"."), os.read(0, 1)


def load_batch():
    return os.write(ready, b"."), os.read(0, 1)


def work(rank):
    (load_batch if rank == 2 else all_reduce)()
    os._exit(0)


def start(rank):
    setting = {} if variable == "none" else {variable: str(rank)}
    if how == "exec":
        command = [sys.executable, __file__, "worker", str(rank), str(ready)]
        return subprocess.Popen(command, env={**os.environ, **setting}, pass_fds=[ready]).pid
    pid = os.fork()
    if pid == 0:
        os.environ.update(setting)
        work(rank)
    return pid


how, variable = sys.argv[1:3]
if how == "worker":
    ready = int(sys.argv[3])
    work(int(variable))
arrivals, ready = os.pipe()
bystander = subprocess.Popen(["sleep", "600"])
workers = [start(rank) for rank in range(4)]
for _ in workers:
    os.read(arrivals, 1)
print(json.dumps({"pid": os.getpid(), "workers": workers, "bystander": bystander.pid}))
os.read(0, 1)
