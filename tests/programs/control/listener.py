"""Prints the name of each signal that it gets, and echoes its input."""

import os
import select
import signal

NAMES = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGRTMIN")

# The wake-up descriptor gets one byte for each delivery, where Python's handlers would merge two.
signals, wakeup = os.pipe2(os.O_NONBLOCK)
signal.set_wakeup_fd(wakeup)
for name in NAMES:
    signal.signal(getattr(signal, name), lambda *_: None)
print("ready", os.getpid(), flush=True)
while True:
    if signals in select.select([signals, 0], [], [])[0]:
        print(signal.Signals(os.read(signals, 1)[0]).name, flush=True)
        continue
    line = os.read(0, 100)
    if not line:
        break
    print("echo", line.decode().strip(), flush=True)
