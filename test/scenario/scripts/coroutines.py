import inspect
import warnings


class Pause:
    def __await__(self):
        return (yield "paused")


class Manager:
    async def __aenter__(self):
        return await Pause()

    async def __aexit__(self, kind, value, traceback):
        print("leaving", kind, await Pause())
        return kind is KeyError


class Countdown:
    def __init__(self, left, end=StopAsyncIteration):
        self.left, self.end = left, end

    def __aiter__(self):
        return self

    async def __anext__(self):
        if not self.left:
            raise self.end
        self.left -= 1
        return self.left, await Pause()


def drive(coroutine):
    try:
        coroutine.send(None)
        for turn in range(99):
            coroutine.send(turn)
    except BaseException as error:
        print(repr(error))


async def manage(manager, error=None):
    async with manager as entered:
        if error:
            raise error
        return entered
    return "suppressed"


async def loop(iterable):
    async for item in iterable:
        print(item)
        if item[0] == 5:
            break
    else:
        return "exhausted"


async def wait(awaitable):
    try:
        return await awaitable
    finally:
        print("finally")


class Wrong:
    def __await__(self):
        return 1

    __aiter__ = __aenter__ = __await__

    def __aexit__(self, *failure):
        pass


for error in None, KeyError, ValueError, StopIteration:
    drive(manage(Manager(), error))
for iterable in Countdown(2), Countdown(7), Countdown(1, KeyError):
    drive(loop(iterable))
for wrong in 1, Wrong():
    drive(manage(wrong))
    drive(loop(wrong))
    drive(wait(wrong))

task = wait(wait(Pause()))
print(type(task), task.__qualname__, task.cr_running, inspect.iscoroutine(task), inspect.isgenerator(task))
steps = task.__await__()
print(type(steps), next(steps))
drive(wait(task))
steps.close()
drive(task)
task.close()

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    wait(1)
print(caught[0].message)

for source in "await x", "def f(): await x", "def f():\n async with x: pass", "def f():\n async for x in y: pass":
    try:
        compile(source, "text", "exec")
    except SyntaxError as error:
        print(str(error).split(" (")[0])
