"""Two threads deadlock on pthread mutexes, and two more on Python's locks."""

import ctypes
import json
import os
import threading

libc = ctypes.CDLL(None)
mutexes = [ctypes.create_string_buffer(64) for _ in range(2)]
ledger = threading.Lock()
journal = threading.Lock()
all_hold_one = threading.Barrier(5)
asking = threading.Semaphore(0)


def cross(first, second):
    libc.pthread_mutex_lock(first)
    all_hold_one.wait()
    asking.release(), libc.pthread_mutex_lock(second)


def debit():
    with ledger:
        all_hold_one.wait()
        asking.release()
        with journal:
            pass


def audit():
    with journal:
        all_hold_one.wait()
        asking.release()
        with ledger:
            pass


def start(target, *args):
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread.native_id


native = [start(cross, *mutexes), start(cross, *reversed(mutexes))]
python = [start(debit), start(audit)]
all_hold_one.wait()
for _ in range(4):
    asking.acquire()
print(json.dumps({"pid": os.getpid(), "native": native, "python": python}), flush=True)
os.read(0, 1)
