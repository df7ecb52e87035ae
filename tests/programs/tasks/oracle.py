"""What the interpreter itself says of its tasks and greenlets."""

import gc
import json
import os
import types

PREFIXES = {types.CoroutineType: "cr", types.GeneratorType: "gi", types.AsyncGeneratorType: "ag"}


def place(frame):
    return f"{frame.f_code.co_name} {frame.f_code.co_filename}:{frame.f_lineno}"


def stack(frame, last=None):
    places = []
    while frame is not None:
        places.append(place(frame))
        frame = None if frame is last else frame.f_back
    return places


def chain(awaitable):
    """The places along a chain of awaits, innermost first."""
    if awaitable is None or "Future" in type(awaitable).__name__:
        return []
    prefix = PREFIXES.get(type(awaitable))
    if prefix is None:
        return chain(gc.get_referents(awaitable)[0])
    inner = getattr(awaitable, "gi_yieldfrom" if prefix == "gi" else prefix + "_await")
    return chain(inner) + [place(getattr(awaitable, prefix + "_frame"))]


def line(**facts):
    return (json.dumps(facts) + "\n").encode()


def say(**facts):
    os.write(1, line(**facts))
