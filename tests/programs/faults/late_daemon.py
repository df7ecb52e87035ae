"""Wakes a daemon thread from a finaliser that runs while the interpreter shuts down."""

import sys
import threading

import daemon


class Waker:
    def __del__(self, wake=daemon.wake_and_linger):
        wake()


threading.Thread(target=daemon.work, daemon=True).start()
daemon.await_start()
sys.waker = Waker()
