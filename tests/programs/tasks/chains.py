"""Parks asyncio tasks of every shape in three loops, and says what pydx must show of them."""

import asyncio
import builtins
import os
import sys
import threading
import types

import oracle

PyTask = asyncio.tasks._PyTask
kept = []
facts = {}


class Derived(asyncio.Task):
    pass


class DerivedInPython(PyTask):
    pass


class Delegating:
    def __await__(self):
        yield from forever().__await__()


async def forever():
    await asyncio.get_running_loop().create_future()


async def nested(depth):
    secret = "depth %d" % depth
    await (nested(depth - 1) if depth else asyncio.sleep(3600))
    return secret


@types.coroutine
def old_style():
    yield from nested(1)


async def awaiting(awaitable):
    await awaitable


async def ticks():
    try:
        yield 1
        await forever()
    finally:
        await forever()


async def iterating():
    async for _ in ticks():
        pass


async def closing():
    generator = ticks()
    await generator.__anext__()
    await generator.aclose()


async def with_default():
    generator = ticks()
    await generator.__anext__()
    await builtins.anext(generator, None)


async def grouping():
    async with asyncio.TaskGroup() as group:
        group.create_task(forever(), name="member 1")
        group.create_task(forever(), name="member 2")
        group.create_task(asyncio.sleep(0), name="finished member")


async def limited(task):
    async with asyncio.timeout(3600):
        await task


def start(name, coroutine, kind=asyncio.Task, **known):
    task = kind(coroutine, loop=asyncio.get_running_loop(), name=name)
    kept.append(task)
    facts[id(task)] = known
    return task


def start_shapes():
    start("deep", nested(30))
    start("python", nested(2), PyTask)
    start("derived", nested(3), Derived)
    start("derived in python", nested(4), DerivedInPython)
    start("python future", awaiting(asyncio.futures._PyFuture()), PyTask, awaits=["future"])
    start("generator é", awaiting(old_style()))
    start("delegating", awaiting(Delegating()))
    start("iterating", iterating())
    start("closing", closing())
    start("done", asyncio.sleep(0))
    start("cancelled", forever()).cancel()
    if sys.version_info >= (3, 10):
        start("with default", with_default())
    if sys.version_info >= (3, 12):
        loop = asyncio.get_running_loop()
        kept.append(asyncio.Task(nested(5), loop=loop, name="eager", eager_start=True))
        kept.append(PyTask(nested(6), loop=loop, name="eager in python", eager_start=True))
        kept.append(asyncio.Task(asyncio.sleep(0, 1), loop=loop, eager_start=True))

    # Asking a task for its name would format it, so the name comes from the one before.
    number = int(start(None, forever()).get_name().split("-")[1])
    start(None, forever(), label="Task-%d" % (number + 1))


def start_waiters():
    one, two = start("one", forever(), awaits=["future"]), start("two", forever(), PyTask)
    done = start("soon done", asyncio.sleep(0))
    future = asyncio.get_running_loop().create_future()
    start("direct", awaiting(one), awaits=["one"], timed=False)
    start("direct in python", awaiting(two), PyTask, awaits=["two"], timed=False)
    gathered = asyncio.gather(one, done, asyncio.gather(two, future))
    start("gather", awaiting(gathered), awaits=["future", "one", "two"], via="gather")
    start("wait", asyncio.wait([one, two, done]), awaits=["one", "two"], via="wait", timed=False)
    start("wait for", asyncio.wait_for(one, 3600), awaits=["one"], timed=True)
    if sys.version_info >= (3, 11):
        start("group", grouping(), awaits=["member 1", "member 2"], via="task-group")
        start("limited", limited(two), awaits=["two"], timed=True)


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


def describe(loop, thread):
    described = []
    # From 3.14, Python tasks have a registry of their own.
    in_python = getattr(asyncio.tasks, "_py_all_tasks", asyncio.all_tasks)
    for task in asyncio.all_tasks(loop) | in_python(loop):
        known = facts.get(id(task), {})
        entry = {"address": hex(id(task)), "state": "suspended", "thread": thread, **known}
        entry["name"] = entry.pop("label", None) or task.get_name()
        entry.setdefault("frames", oracle.chain(task.get_coro()))
        described.append(entry)
    return described


def other_loop(name, keep_running):
    loop = asyncio.new_event_loop()
    ready = threading.Event()

    async def prepare():
        start(name, nested(1))
        await settle()

    def run():
        loop.run_until_complete(prepare())
        if keep_running:
            loop.call_soon(ready.set)
            loop.run_forever()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    ready.wait() if keep_running else thread.join()
    kept.append(loop)
    return describe(loop, thread.native_id if keep_running else None)


def announce(task, others):
    frames = oracle.stack(sys._getframe(1), task.get_coro().cr_frame)
    facts[id(task)] = {"state": "running", "frames": frames}
    return oracle.line(tasks=describe(task.get_loop(), os.getpid()) + others)


def block(task, others):
    return os.write(1, announce(task, others)), os.read(0, 1)


async def main():
    others = other_loop("in a thread", True) + other_loop("in a thread that ended", False)
    start_shapes()
    start_waiters()
    await settle()
    start("unstarted", forever(), state="unstarted")
    block(asyncio.current_task(), others)


asyncio.run(main())
