"""Does the things that a careless tracer disturbs, and says at each line of input what went wrong.

The arguments name the activities, which get a thread each.
"""

import ctypes
import os
import select
import signal
import sys
import threading

libc = ctypes.CDLL(None)
harm = []


def epoll(timeout=-1):
    # Python itself would hide an EINTR.
    with select.epoll() as poller:
        while libc.epoll_wait(poller.fileno(), ctypes.create_string_buffer(16), 1, timeout) == 0:
            pass
    harm.append("EINTR")


def epoll_often():
    epoll(1)


def write():
    os.write(os.pipe()[1], bytes(1 << 20))
    harm.append("short write")


def spin():
    while True:
        pass


def raise_signals():
    received, wakeup = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wakeup)
    signal.signal(signal.SIGUSR1, lambda *_: None)
    while True:
        signal.raise_signal(signal.SIGUSR1)
        try:
            os.read(received, 1)
        except BlockingIOError:
            harm.append("lost signal")


def spawn():
    while True:
        thread = threading.Thread(target=os.system, args=(":",))
        thread.start()
        thread.join()


def answer():
    print("ready", flush=True)
    for _ in sys.stdin:
        print(", ".join(harm) or "unharmed", flush=True)
    os._exit(0)


for name in sys.argv[1:]:
    if name != "raise_signals":
        threading.Thread(target=globals()[name], name=name, daemon=True).start()
if "raise_signals" in sys.argv:
    threading.Thread(target=answer).start()
    raise_signals()
answer()
