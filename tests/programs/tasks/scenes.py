"""Tasks that hang, tasks that only seem to, and busy ones. Usage: scenes.py SCENE [COUNT]"""

import asyncio
import os
import sys

import oracle

tasks = {}


def start(name, coroutine):
    tasks[name] = asyncio.get_running_loop().create_task(coroutine, name=name)


async def wait_on(name):
    await tasks[name]


async def gather_of(*names):
    await asyncio.gather(*[tasks[name] for name in names])


async def forever():
    await asyncio.Event().wait()


async def with_timeout(name):
    await asyncio.wait_for(tasks[name], 3600)


def ring(count="2"):
    for i in range(int(count)):
        start("link %d" % i, wait_on("link %d" % ((i + 1) % int(count))))
    start("heartbeat", asyncio.sleep(3600))
    start("bystander", wait_on("link 0"))


def gathered():
    start("parent", gather_of("child"))
    start("child", wait_on("parent"))


def grouped():
    async def parent():
        async with asyncio.TaskGroup() as group:
            group.create_task(wait_on("parent"), name="child")

    start("parent", parent())


def timed():
    start("patient", wait_on("impatient"))
    start("impatient", with_timeout("patient"))


def cancelled_later():
    ring()
    asyncio.get_running_loop().call_later(3600, tasks["bystander"].cancel)


def breakable():
    start("parent", gather_of("child", "may fail"))
    start("child", wait_on("parent"))
    start("may fail", asyncio.sleep(3600))


def many(count):
    for i in range(int(count)):
        start("worker %d" % i, forever())


def opaque():
    class Polite:
        def __await__(self):
            return self

        def __next__(self):
            return next(self.inner)

    async def outer():
        awaitable = Polite()
        awaitable.inner = forever().__await__()
        await awaitable

    start("opaque", outer())


def busy(delay="0"):
    async def leaf():
        await asyncio.sleep(float(delay))

    async def branch():
        await leaf()

    async def churn():
        while True:
            await asyncio.gather(branch(), branch())
            await asyncio.ensure_future(branch())

    for i in range(50):
        start("churn %d" % i, churn())


def crash():
    start("bystander", forever())
    asyncio.get_running_loop().call_soon(os.abort)


async def main():
    globals()[sys.argv[1]](*sys.argv[2:])
    for _ in range(5):
        await asyncio.sleep(0)
    loop = asyncio.get_running_loop()
    loop.add_reader(0, os._exit, 0)
    loop.call_soon(oracle.say)
    await forever()


asyncio.run(main())
