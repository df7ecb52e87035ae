"""Plays a shell with job control, and its user: runs a command as a job on a new terminal.

Each line of input is an action. The answer to each is one line of output.
"""

import fcntl
import os
import signal
import sys
import termios

KEYS = {"^C": b"\x03", "^D": b"\x04", "^Z": b"\x1a", "^\\": b"\x1c"}

os.setsid()
keyboard, terminal = os.openpty()
fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
modes = termios.tcgetattr(terminal)
modes[3] = modes[3] & ~termios.ECHO | termios.NOFLSH
termios.tcsetattr(terminal, termios.TCSANOW, modes)
signal.signal(signal.SIGTTOU, signal.SIG_IGN)

job = os.fork()
if job == 0:
    os.setpgid(0, 0)
    os.tcsetpgrp(terminal, os.getpid())
    for number in (signal.SIGTTOU, signal.SIGTTIN, signal.SIGTSTP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    for descriptor in range(3):
        os.dup2(terminal, descriptor)
    os.execvp(sys.argv[1], sys.argv[1:])

screen = open(keyboard, "rb", buffering=0)
for line in sys.stdin:
    action, _, argument = line.strip().partition(" ")
    answer = "ok"
    if action == "type":
        os.write(keyboard, KEYS.get(argument, argument.encode() + b"\n"))
    elif action == "read":
        answer = screen.readline().decode().strip()
    elif action == "kill":
        os.kill(job, getattr(signal, argument))
    elif action == "killpg":
        os.killpg(job, getattr(signal, argument))
    elif action in ("fg", "bg"):
        os.tcsetpgrp(terminal, job if action == "fg" else os.getpid())
        os.killpg(job, signal.SIGCONT)
    elif action == "wait":
        status = os.waitpid(job, os.WUNTRACED)[1]
        if os.WIFSTOPPED(status):
            answer = "stopped " + signal.Signals(os.WSTOPSIG(status)).name
        else:
            answer = f"exit {os.waitstatus_to_exitcode(status)}"
    print(answer, flush=True)
