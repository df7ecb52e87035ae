"""Runs a command from an unusual state. The words after the first are the command."""

import os
import resource
import signal
import sys

environment = {b"PATH": os.environb[b"PATH"]}
for name in (b"HOME", b"JAVA_HOME", b"PYDX_NO_AOT"):
    if name in os.environb:
        environment[name] = os.environb[name]
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)

if sys.argv[1] == "odd":
    environment |= {
        b"a.b": b"dotted",
        b"caf\xc3\xa9": b"\xff\xfe\nsecond line\xc3",
        b"EMPTY": b"",
        b"LARGE": b"x" * 100_000,
        b"PS1": b"$ ",
        b"SHELLOPTS": b"xtrace",
        b"BASH_FUNC_find%%": b"() { echo no; }",
        b"JAVA_TOOL_OPTIONS": b"-XX:+UseG1GC",
        b"root": b"mine",
    }
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGPIPE, signal.SIGCHLD, signal.SIGUSR2):
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGTERM, signal.SIGRTMIN})
    for descriptor in (7, 255):
        os.dup2(1, descriptor)
    os.close(0)
    os.close(2)
    os.umask(0o027)
    resource.setrlimit(resource.RLIMIT_NOFILE, (300, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with open("/proc/self/coredump_filter", "w") as file:
        file.write("0x11")

arguments = [b"caf\xc3\xa9", b"\xff\xfe", b"", b"@file", b"*", b"--help", b"--"]
os.setsid()
os.execve(sys.argv[2], [os.fsencode(word) for word in sys.argv[2:]] + arguments, environment)
