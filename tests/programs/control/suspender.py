"""Handles Ctrl-Z as an editor does: it tidies up, and then stops itself."""

import os
import signal


def suspend(number, frame):
    os.write(1, b"tidied\n")
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.signal(number, suspend)


signal.signal(signal.SIGTSTP, suspend)
print("ready", os.getpid(), flush=True)
for line in iter(lambda: os.read(0, 100), b""):
    if line == b"suspend\n":
        signal.raise_signal(signal.SIGSTOP)
    else:
        print("echo", line.decode().strip(), flush=True)
