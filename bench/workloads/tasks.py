"""tasks.py COUNT idle|busy|greenlets: suspended tasks, beside one that sleeps or times its pauses.

"greenlets" suspends greenlets instead, and needs that package.
"""

from __future__ import annotations

import asyncio
import importlib
import sys
import time

import deep
import stopwatch


async def descend(depth: int) -> None:
    await (descend(depth - 1) if depth else asyncio.get_running_loop().create_future())


async def with_tasks(count: int, busy: bool) -> None:
    tasks = [asyncio.ensure_future(descend(2)) for _ in range(count)]
    await asyncio.sleep(0)
    if busy:
        stopwatch.busy()
    else:
        print("READY", len(tasks), flush=True)
        await asyncio.sleep(deep.LIFETIME)


def with_greenlets(count: int) -> None:
    greenlet = importlib.import_module("greenlet")

    def descend(depth: int) -> object:
        return descend(depth - 1) if depth else greenlet.getcurrent().parent.switch()

    greenlets = [greenlet.greenlet(descend) for _ in range(count)]
    for each in greenlets:
        each.switch(2)
    print("READY", len(greenlets), flush=True)
    time.sleep(deep.LIFETIME)


if __name__ == "__main__":
    if sys.argv[2] == "greenlets":
        with_greenlets(int(sys.argv[1]))
    else:
        asyncio.run(with_tasks(int(sys.argv[1]), sys.argv[2] == "busy"))
