"""A test for pytest to run, which turns faulthandler on."""

import ctypes


def test_that_crashes():
    ctypes.string_at(0)
