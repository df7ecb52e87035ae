"""Weaves Python calls with calls through C, prints their order, innermost first, and waits."""

import os
import sys

import relay


def through_c(function):
    relay.call(function)


def wait():
    order = []
    frame = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "through_c":
            order.append("C")
        order.append(frame.f_code.co_name)
        frame = frame.f_back
    print(" ".join(order))
    os.read(0, 1)


def rows():
    yield through_c(wait)


class Table(object):
    def __init__(self):
        for _ in rows():
            pass


def descend(depth=3):
    return descend(depth - 1) if depth else sorted([1], key=lambda row: through_c(Table))


through_c(lambda: through_c(descend))
