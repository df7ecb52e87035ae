"""killer.py run|dump ROUNDS PYDX: kills pydx at varied moments, and prints how each went."""

import os
import random
import subprocess
import sys
import time

mode, rounds, pydx = sys.argv[1], int(sys.argv[2]), sys.argv[3]
sensitive = [sys.executable, os.path.join(os.path.dirname(__file__), "sensitive.py")]
pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
random.seed(1)


def read(path):
    try:
        with open(path) as file:
            return file.read()
    except OSError:
        return ""


def kill_when(process, condition, longest_delay):
    while process.poll() is None and not condition():
        pass
    time.sleep(random.random() ** 2 * longest_delay)
    process.kill()
    process.wait()


def kill_supervisor(early):
    """Early is between the fork of the command and its first instructions."""
    command = [pydx, "run", "--", *sensitive, "raise_signals", "spawn"]
    run = subprocess.Popen(command, **pipes)
    tasks = f"/proc/{run.pid}/task"

    def has_forked():
        others = (task for task in os.listdir(tasks) if task != str(run.pid))
        return any(read(f"{tasks}/{task}/children") for task in others)

    if early:
        kill_when(run, has_forked, 0.02)
    if not run.stdout.readline() and early:
        # The child was pydx's probe of a seccomp filter, so the command never started.
        return kill_supervisor(early=False)
    if not early:
        kill_when(run, lambda: True, 0.05)
    return run.communicate("\n")[0].strip()


def kill_reader(target, native):
    command = [pydx, "dump", *(["--native"] if native else []), str(target.pid)]
    dump = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    kill_when(dump, lambda: "TracerPid:\t0" not in read(f"/proc/{target.pid}/status"), 0.02)
    print(file=target.stdin, flush=True)
    return target.stdout.readline().strip()


if mode == "run":
    for number in range(rounds):
        print(kill_supervisor(early=number % 2))
else:
    with subprocess.Popen([*sensitive, "raise_signals", "epoll", "write"], **pipes) as target:
        target.stdout.readline()
        for number in range(rounds):
            print(kill_reader(target, native=number % 2))
