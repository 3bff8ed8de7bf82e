import asyncio, contextlib, inspect, types, collections.abc

def show(probe):
    try:
        print(repr(probe()))
    except Exception as error:
        print(type(error).__name__, error)

async def numbers(limit):
    try:
        for number in range(limit):
            await asyncio.sleep(0)
            sent = yield number
            if sent:
                print("sent", sent)
    except KeyError:
        yield "caught"
    finally:
        print("closed")

async def consume():
    print([n async for n in numbers(2)], {n: [await asyncio.sleep(0, n) for _ in "ab"] async for n in numbers(1)})
    source = numbers(5)
    print(await anext(source), await source.asend("hello"), await source.athrow(KeyError))
    await source.aclose()
    print(await anext(source, "default"), source.ag_frame)
    return [n async for n in (n * 2 async for n in aiter(numbers(2)))]

show(lambda: asyncio.run(consume()))
show(lambda: (inspect.isasyncgenfunction(numbers), inspect.iscoroutinefunction(consume), isinstance(numbers(1), collections.abc.AsyncGenerator)))

@contextlib.asynccontextmanager
async def managed():
    try:
        yield 7
    except ValueError:
        print("swallowed")

async def work(name, delay):
    await asyncio.sleep(delay)
    print("woke", name)
    return 1 / delay

async def tasks():
    async with managed() as value:
        raise ValueError(value)
    print(await asyncio.gather(work("a", 0.02), work("b", 0.01), work("c", 0), return_exceptions=True))
    slow = asyncio.create_task(work("slow", 5))
    await asyncio.sleep(0)
    print(slow.cancel(), slow.done())
    try:
        await slow
    except asyncio.CancelledError:
        print("cancelled", slow.cancelled())
    try:
        await asyncio.wait_for(work("late", 5), 0.01)
    except asyncio.TimeoutError:
        print("timed out")
    future = asyncio.get_running_loop().create_future()
    asyncio.get_running_loop().call_soon(future.set_result, 3)
    queue, lock, event = asyncio.Queue(1), asyncio.Lock(), asyncio.Event()
    async def produce(name):
        async with lock:
            await event.wait()
            await queue.put(name)
    producers = asyncio.gather(produce("x"), produce("y"))
    event.set()
    print(await queue.get(), await queue.get(), await producers)
    return await future, await asyncio.to_thread(pow, 2, 5), await asyncio.wait_for(work("soon", 0.01), 1)

show(lambda: asyncio.run(tasks()))
show(lambda: asyncio.run(work("zero", 0)))
show(lambda: asyncio.run(1))
show(lambda: asyncio.get_running_loop())

@types.coroutine
def pause():
    return (yield "paused")

async def pausing():
    return await pause()

paused = pausing()
show(lambda: (paused.send(None), paused.cr_suspended))
show(lambda: paused.send(4))

async def grouped(delay):
    async with asyncio.TaskGroup() as group:
        first = group.create_task(work("first", 0.02))
        group.create_task(work("second", delay))
        await asyncio.sleep(0.05)
        print("body")
    return first.result()

show(lambda: asyncio.run(grouped(0.01)))
show(lambda: asyncio.run(grouped(0)))
