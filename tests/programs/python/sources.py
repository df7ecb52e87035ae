# -*- coding: utf-8 -*-
"""Threads whose source is in a Latin-1 file with a relative name, and only in linecache."""

import linecache

import stage


def run(source, name):
    exec(compile(source, name, "exec"), {"park": stage.park})


LATIN = b"#!/bin/python\r\n# vim: set fileencoding=latin-1 :\r\nif 1:\r\n\tpark()  # caf\xe9\r\n"
with open(b"caf\xc3\xa9.py", "wb") as file:
    file.write(LATIN)
stage.spawn("file", run, LATIN, "café.py")

CELL = "x = 1\npark()  # in a cell\n"
for name in "<cell 1>", "/nowhere/ipykernel/2.py":
    linecache.cache[name] = (len(CELL), None, CELL.splitlines(True), name)
    stage.spawn(name, run, CELL, name)
stage.spawn("nowhere", run, CELL, "<unknown>")
stage.report()
