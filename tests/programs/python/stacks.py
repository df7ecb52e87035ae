# -*- coding: utf-8 -*-
"""A thread for each way in which a frame, a line or a name can be stored. "fork" forks first."""

import os
import sys

import stage

PY3 = sys.version_info[0] == 3
HOT = 6000


def define(source, file):
    scope = {"park": stage.park}
    exec(compile(source, file, "exec"), scope)
    return scope["run"]


def recurse(depth, leaf):
    return recurse(depth - 1, leaf) if depth else leaf()


def through_c(leaf):
    return sorted([1], key=lambda item: leaf())


def generate(leaf):
    yield 1
    yield leaf()


def through_generators(leaf):
    for _ in (item for item in generate(leaf)):
        pass


class Specialised(object):
    def __init__(self, turn):
        self.value = self.last if turn == HOT else turn

    @property
    def last(self):
        return stage.park()


def hot_loop():
    for turn in range(HOT + 1):
        Specialised(turn)


def trace(frame, event, argument):
    return trace


def traced():
    sys.settrace(trace)
    recurse(2, stage.park)


def handling():
    try:
        raise ValueError()
    except ValueError:
        max(
            1,
            stage.park(),
            2,
        )


FAR = "def run():\n x = 0\n" + " x += 1\n" * 300 + "\n" * 700 + " for i in (0, 1):\n  x = [\n"
FAR += "\n" * 300 + "  i and park()]\n"
COROUTINES = """
async def inner():
    park()
async def outer():
    await inner()
def delegate():
    yield from outer().__await__()
def run():
    next(delegate())
"""
WIDE = "def é():\n park()\ndef 函数():\n é()\ndef 𠀀():\n 函数()\ndef run():\n 𠀀()\n"


def main():
    stage.spawn("deep", recurse, 400, stage.park)
    stage.spawn("callback", through_c, stage.park)
    stage.spawn("generators", through_generators, stage.park)
    stage.spawn("hot", hot_loop)
    stage.spawn("hot again", hot_loop)
    stage.spawn("handling", handling).__dict__["has a dict"] = True
    stage.spawn("far", define(FAR, "far.py"))
    stage.spawn("naïve 线程 🐍", define("def run():\n park()\n", "/nowhere/é/文件/🐍.py"))
    if PY3:
        stage.spawn("coroutines", define(COROUTINES, "<coroutines>"))
        stage.spawn("wide", define(WIDE, "café.py"))
        stage.spawn("surrogate", define("def run():\n park()\n", "bad" + chr(0xDCFF) + ".py"))
    stage.spawn("traced", traced)
    through_generators(lambda: through_c(lambda: recurse(300, lambda: through_c(stage.report))))


if sys.argv[1:] == ["fork"] and os.fork():
    os.wait()
else:
    main()
