"""Suspends greenlets and says where they are. Usage: greenlets.py SCENE"""

import ctypes
import os
import sys
import threading

import greenlet
import oracle

kept = []


class Derived(greenlet.greenlet):
    pass


def park():
    greenlet.getcurrent().parent.switch()


def recurse(depth):
    return recurse(depth - 1) if depth else park()


def through_c(depth):
    return next(map(through_c, [depth - 1])) if depth else park()


def generating():
    yield through_c(1)


def start(function, *arguments, kind=greenlet.greenlet):
    kept.append(kind(function))
    kept[-1].switch(*arguments)
    return kept[-1]


def describe(each, name):
    return {"address": hex(id(each)), "name": name, "frames": oracle.stack(each.gr_frame)}


def restore_links(frame):
    """Links the frames through the C stack again, as they are in the middle of a switch."""
    frames = []
    while frame is not None:
        frames.append(id(frame))
        frame = frame.f_back
    for address in frames:
        inner = ctypes.c_size_t.from_address(address + object.__basicsize__ + 8).value
        saved = address + type(sys._getframe()).__basicsize__ - frame_size()
        ctypes.memmove(inner + 8, saved, 8)


def frame_size():
    """A frame that has returned lies at the end of its frame object."""
    frame = (lambda: sys._getframe())()
    inner = ctypes.c_size_t.from_address(id(frame) + object.__basicsize__ + 8).value
    return id(frame) + type(frame).__basicsize__ - inner


def plain(shims=False):
    expected = [
        describe(start(recurse, 300), "greenlet"),
        describe(start(through_c, 20), "greenlet"),
        describe(start(lambda: next(generating()), kind=Derived), "Derived"),
    ]
    named = start(recurse, 1)
    named.name = "named"
    expected.append(describe(named, "named"))
    expected.append(describe(start(greenlet.getcurrent().switch), "greenlet"))
    if shims:
        for each in kept:
            restore_links(each.gr_frame)
    start(lambda: None)
    kept.append(greenlet.greenlet(park))
    for _ in range(100):
        greenlet.greenlet(park).switch()

    ready = threading.Event()

    def in_thread():
        expected.append(describe(start(through_c, 2), "greenlet"))
        ready.set()
        threading.Event().wait()

    threading.Thread(target=in_thread, daemon=True).start()
    ready.wait()

    def last():
        oracle.say(tasks=expected + [describe(greenlet.getcurrent().parent, "main")])
        os.read(0, 1)
        os._exit(0)

    start(last)


def shims():
    plain(shims=True)


def idle():
    start(lambda: None)
    oracle.say()
    os.read(0, 1)


def with_gevent():
    import gevent
    import gevent.event

    def serve():
        gevent.event.Event().wait()

    workers = [gevent.spawn(serve), gevent.spawn(gevent.sleep, 3600)]
    workers[0].name = "server"
    gevent.sleep(0)
    hub = gevent.get_hub()
    expected = [describe(workers[0], "server"), describe(workers[1], "Greenlet")]
    oracle.say(tasks=expected + [describe(hub, "Hub")])
    os.read(0, 1)
    os._exit(0)


def busy():
    def spin(function):
        while True:
            function(3)

    for function in [recurse, through_c] * 10:
        start(spin, function)
    oracle.say()
    while True:
        for each in kept:
            each.switch()
        greenlet.greenlet(spin).switch(recurse)


globals()[sys.argv[1]]()
