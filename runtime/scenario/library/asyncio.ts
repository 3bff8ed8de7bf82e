/** One event loop, with timers and no I/O. */
export const ASYNCIO = `
import builtins as _builtins
import sys as _sys
import time as _time
from inspect import iscoroutine, iscoroutinefunction
from _portwright import unsupported as _unsupported

class CancelledError(BaseException):
    __module__ = "asyncio.exceptions"

class InvalidStateError(Exception):
    __module__ = "asyncio.exceptions"

TimeoutError = _builtins.TimeoutError if _sys.version_info >= (3, 11) else type("TimeoutError", (Exception,), {})
_running = _current = None

class Handle:
    def __init__(self, callback, args): self._call = callback, args
    def cancel(self): self._call = None

class BaseEventLoop:
    def __init__(self):
        self._ready, self._timers, self._tasks, self._threads = [], [], [], 0

    def time(self): return _time.monotonic()
    def close(self): pass
    def create_future(self): return Future(loop=self)
    def create_task(self, coro, *, name=None): return Task(coro, loop=self)

    def call_soon(self, callback, *args):
        self._ready.append(handle := Handle(callback, args))
        return handle

    call_soon_threadsafe = call_soon

    def call_later(self, delay, callback, *args):
        self._timers.append((self.time() + delay, handle := Handle(callback, args)))
        self._timers.sort(key=lambda timer: timer[0])
        return handle

    def run_in_executor(self, executor, func, *args):
        from threading import Thread
        future = Future(loop=self)
        def work():
            try:
                self.call_soon(future._finish, func(*args), None)
            except BaseException as error:
                self.call_soon(future._finish, None, error)
            self._threads -= 1
        self._threads += 1
        executor.submit(work) if executor else Thread(target=work).start()
        return future

    def _turn(self):
        self._timers = [timer for timer in self._timers if timer[1]._call]
        if not self._ready:
            waits = [when - self.time() for when, _ in self._timers[:1]] + [0.001] * bool(self._threads)
            _time.sleep(max(min(waits), 0) if waits else _unsupported("an event loop that waits for what no task, timer or executor will do"))
        while self._timers and self._timers[0][0] <= self.time():
            self._ready.append(self._timers.pop(0)[1])
        for _ in range(len(self._ready)):
            if call := self._ready.pop(0)._call:
                call[0](*call[1])

    def run_until_complete(self, future):
        global _running
        if _running:
            raise RuntimeError("This event loop is already running")
        future, _running = ensure_future(future, loop=self), self
        try:
            while not future.done():
                self._turn()
            return future.result()
        finally:
            _running = future = None

new_event_loop = BaseEventLoop

def set_event_loop(loop):
    global _default
    _default = loop

def get_event_loop():
    return _running or _default

def get_running_loop():
    if not _running:
        raise RuntimeError("no running event loop")
    return _running

_default = BaseEventLoop()

class Future:
    def __init__(self, *, loop=None):
        self._loop, self._outcome, self._callbacks = loop or get_event_loop(), None, []

    def done(self): return self._outcome is not None
    def cancelled(self): return self.done() and isinstance(self._outcome[1], CancelledError)
    def get_loop(self): return self._loop
    def set_result(self, result): self._finish(result, None) or _invalid("invalid state")
    def set_exception(self, exception): self._finish(None, exception() if isinstance(exception, type) else exception) or _invalid("invalid state")
    def cancel(self): return self._finish(None, CancelledError())
    def exception(self): return self.result() if self.cancelled() else (self._outcome or _invalid("Exception is not set."))[1]

    def _finish(self, result, exception):
        if self.done():
            return False
        self._outcome = result, exception
        while self._callbacks:
            self._loop.call_soon(self._callbacks.pop(0), self)
        return True

    def add_done_callback(self, fn):
        self._loop.call_soon(fn, self) if self.done() else self._callbacks.append(fn)

    def result(self):
        try:
            if (self._outcome or _invalid("Result is not set."))[1] is None:
                return self._outcome[0]
            raise self._outcome[1]
        finally:
            del self

    def __await__(self):
        if not self.done():
            yield self
        return self.result()

    __iter__ = __await__

def _invalid(message):
    raise InvalidStateError(message)

class Task(Future):
    def __init__(self, coro, *, loop=None, name=None):
        super().__init__(loop=loop)
        self._coro, self._awaited, self._must_cancel = coro, None, False
        self._loop._tasks.append(self)
        self._loop.call_soon(self._step)

    def cancel(self):
        if not self.done() and not (self._awaited and self._awaited.cancel()):
            self._must_cancel = True
        return not self.done()

    def _step(self, _=None, error=None):
        global _current
        _current = self
        error, self._must_cancel, self._awaited = CancelledError() if self._must_cancel else error, False, None
        try:
            awaited = self._coro.send(None) if error is None else self._coro.throw(error)
        except BaseException as ending:
            self._loop._tasks.remove(self)
            self._finish(*((ending.value, None) if isinstance(ending, StopIteration) else (None, ending)))
            del self
            return
        finally:
            _current = None
        if isinstance(awaited, Future):
            self._awaited = awaited
            awaited.add_done_callback(self._step)
        else:
            self._loop.call_soon(self._step, None, None if awaited is None else RuntimeError(f"Task got bad yield: {awaited!r}"))

async def _await(awaitable):
    return await awaitable

def current_task(): return _current
def isfuture(obj): return isinstance(obj, Future)
def create_task(coro, *, name=None): return Task(coro, loop=get_running_loop())

def ensure_future(coro_or_future, *, loop=None):
    if not hasattr(type(coro_or_future), "__await__"):
        raise TypeError("An asyncio.Future, a coroutine or an awaitable is required")
    return coro_or_future if isfuture(coro_or_future) else Task(coro_or_future if iscoroutine(coro_or_future) else _await(coro_or_future), loop=loop)

def run(main, *, debug=None):
    from collections.abc import Coroutine
    if not isinstance(main, Coroutine):
        raise ValueError(f"a coroutine was expected, got {main!r}")
    loop = BaseEventLoop()
    try:
        return loop.run_until_complete(main)
    finally:
        if left := [task for task in loop._tasks if task.cancel()]:
            loop.run_until_complete(gather(*left, return_exceptions=True))

class _Pass:
    def __await__(self):
        yield

async def sleep(delay, result=None):
    if delay <= 0:
        await _Pass()
        return result
    future = Future()
    timer = future._loop.call_later(delay, future._finish, result, None)
    try:
        return await future
    finally:
        timer.cancel()

def gather(*awaitables, return_exceptions=False):
    children = [ensure_future(each) for each in awaitables]
    whole = Future(loop=children and children[0]._loop)
    def note(child):
        if child and child._outcome[1] is not None and not return_exceptions:
            whole._finish(None, child._outcome[1])
        elif all(map(Future.done, children)):
            whole._finish([each._outcome[each._outcome[1] is not None] for each in children], None)
        if whole.cancelled():
            for each in children:
                each.cancel()
    for each in children:
        each.add_done_callback(note)
    whole.add_done_callback(lambda _: note(None)) if children else note(None)
    return whole

async def wait_for(fut, timeout):
    fut = ensure_future(fut)
    timer = fut._loop.call_later(float("inf") if timeout is None else timeout, lambda: (timer.cancel(), fut.cancel()))
    try:
        return await fut
    except CancelledError as cancelled:
        raise cancelled if timer._call else TimeoutError
    finally:
        timer.cancel()

async def to_thread(func, /, *args, **keywords):
    return await get_running_loop().run_in_executor(None, lambda: func(*args, **keywords))

class _TaskGroup:
    async def __aenter__(self):
        self._tasks, self._errors, self._parent = [], [], _current
        return self

    def create_task(self, coro, *, name=None):
        self._tasks.append(task := create_task(coro))
        task.add_done_callback(lambda _: task.cancelled() or task.exception() is None or self._fail(task.exception()))
        return task

    def _fail(self, error):
        self._errors.append(error)
        for task in self._tasks + [self._parent] * (self._parent is not None):
            task.cancel()

    async def __aexit__(self, kind, error, traceback):
        self._parent = None
        if error is not None and not (self._errors and kind is CancelledError):
            self._fail(error)
        while not all(map(Future.done, self._tasks)):
            await gather(*self._tasks, return_exceptions=True)
        await _Pass()
        if self._errors and not isinstance(self._errors[0], CancelledError):
            raise BaseExceptionGroup("unhandled errors in a TaskGroup", self._errors) from None

if _sys.version_info >= (3, 11):
    TaskGroup = _TaskGroup

class _Waitable:
    def __init__(self):
        self._waiters = []

    async def _until(self, ready):
        while not ready():
            self._waiters.append(Future())
            await self._waiters[-1]

    def _wake(self):
        while self._waiters:
            self._waiters.pop(0)._finish(None, None)

class Event(_Waitable):
    _is_set = False
    def is_set(self): return self._is_set
    def clear(self): self._is_set = False
    async def wait(self): return await self._until(self.is_set) or True

    def set(self):
        self._is_set = True
        self._wake()

class Lock(_Waitable):
    _is_held = False
    def locked(self): return self._is_held
    async def __aenter__(self): await self.acquire()
    async def __aexit__(self, *failure): self.release()

    async def acquire(self):
        if self._is_held or self._waiters:
            self._waiters.append(Future())
            await self._waiters[-1]
        self._is_held = True
        return True

    def release(self):
        # The lock passes straight to the first who still waits.
        self._waiters = [each for each in self._waiters if not each.done()]
        self._is_held = bool(self._waiters) and self._waiters.pop(0)._finish(None, None)

class Queue(_Waitable):
    def __init__(self, maxsize=0):
        super().__init__()
        self.maxsize, self._items = maxsize, []

    def qsize(self): return len(self._items)
    def empty(self): return not self._items
    def full(self): return 0 < self.maxsize <= len(self._items)

    async def put(self, item):
        await self._until(lambda: not self.full())
        self._items.append(item)
        self._wake()

    async def get(self):
        await self._until(self.qsize)
        self._wake()
        return self._items.pop(0)
`;
