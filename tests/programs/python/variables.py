# -*- coding: utf-8 -*-
"""Reports the interpreter's own reprs of a frame's variables, and waits with awkward ones too."""

import sys

import stage


class Widget(object):
    pass


class Derived(list):
    pass


def plain(argument, captured, *rest, **options):
    def closure():
        return captured, late

    late = "a cell"
    nothing, yes, no = None, True, False
    integers = [0, -1, 255, 2**30, -(2**31), 2**64, -(10**60)]
    floats = (0.0, -0.0, 1.5, 0.1, 1e16, 1e15, 1e-5, 5e-324, 1.7e308, float("inf"), float("nan"))
    texts = ["", "it's", "a \"b\" 'c'", "\t\n\\\x00\x7f", b"caf\xc3\xa9".decode("utf-8"), "线 🐍"]
    data = b"\x00\xff'a"
    nested = {"k": [(), (1,), {}], 2: {3: None}}
    sets = [set(), {7}, frozenset([8])]
    shrunk = {1, 2, 3}
    shrunk.remove(2)
    holed = {"a": 1, "b": 2}
    del holed["a"]
    cyclic = [1]
    cyclic.append(cyclic)
    unbound = 1
    del unbound
    expected = dict((k, repr(v)) for k, v in locals().items() if k != "closure")
    awkward(expected)


def awkward(expected):
    widget, derived = Widget(), Derived()
    huge_list, huge_text, huge_int = list(range(10**5)), "x" * 10**6, 1 << 100000
    huge_dict = dict.fromkeys(range(10**5))
    deep = []
    for _ in range(100):
        deep = [deep] * 100

    def inner():
        stage.report(expected=expected, widget="%x" % id(widget), derived="%x" % id(derived))

    inner()


module_level = sys.argv
plain(1, [2], 3, key=4)
