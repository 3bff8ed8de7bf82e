export const CONCURRENT = `
__all__ = []
`;

export const FUTURES = `
import builtins as _builtins
import collections as _collections
import sys as _sys
import threading as _threading
from time import monotonic as _monotonic
from _portwright import unsupported as _unsupported

FIRST_COMPLETED, FIRST_EXCEPTION, ALL_COMPLETED = "FIRST_COMPLETED", "FIRST_EXCEPTION", "ALL_COMPLETED"

class CancelledError(Exception):
    __module__ = "concurrent.futures._base"

class InvalidStateError(Exception):
    __module__ = "concurrent.futures._base"

if _sys.version_info >= (3, 11):
    TimeoutError = _builtins.TimeoutError
else:
    class TimeoutError(Exception):
        __module__ = "concurrent.futures._base"

_DoneAndNotDone = _collections.namedtuple("DoneAndNotDoneFutures", "done not_done")
# One condition serves every future, so that a thread can wait for any set of them.
_changed = _threading.Condition()
_finished = _pools = 0

class Future:
    def __init__(self):
        self._state, self._result, self._exception, self._callbacks = "pending", None, None, []

    def __repr__(self):
        shown = f"<{type(self).__name__} at {id(self):#x} state={self._state}"
        if self._state != "finished":
            return shown + ">"
        verb, value = ("returned", self._result) if self._exception is None else ("raised", self._exception)
        return f"{shown} {verb} {type(value).__name__}>"

    def running(self):
        return self._state == "running"

    def cancelled(self):
        return self._state == "cancelled"

    def done(self):
        return self._state in ("cancelled", "finished")

    def _settle(self, state, allowed, result=None, exception=None):
        global _finished
        with _changed:
            if self._state not in allowed:
                return False
            _finished += 1
            self._result, self._exception, self._rank, self._state = result, exception, _finished, state
            _changed.notify_all()
        for callback in self._callbacks:
            self._call(callback)
        return True

    def _call(self, callback):
        try:
            callback(self)
        except Exception:
            _unsupported("logging the exception of a future's callback")

    def _finish(self, result, exception):
        if not self._settle("finished", ("pending", "running"), result, exception):
            raise InvalidStateError(f"{self._state.upper()}: {self!r}")

    def set_result(self, result):
        self._finish(result, None)

    def set_exception(self, exception):
        self._finish(None, exception)

    def cancel(self):
        return self._settle("cancelled", ("pending",)) or self.cancelled()

    def add_done_callback(self, fn):
        with _changed:
            if not self.done():
                return self._callbacks.append(fn)
        self._call(fn)

    def exception(self, timeout=None):
        with _changed:
            if not _changed.wait_for(self.done, timeout):
                raise TimeoutError
        if self.cancelled():
            raise CancelledError
        return self._exception

    def result(self, timeout=None):
        try:
            if self.exception(timeout) is None:
                return self._result
            raise self._exception
        finally:
            # The traceback holds this frame, which must not lead back to the exception.
            del self

def _countdown(timeout):
    end = None if timeout is None else _monotonic() + timeout
    return lambda: None if end is None else max(end - _monotonic(), 0)

def wait(fs, timeout=None, return_when=ALL_COMPLETED):
    futures = set(fs)
    enough = {
        ALL_COMPLETED: lambda future: False,
        FIRST_COMPLETED: Future.done,
        FIRST_EXCEPTION: lambda future: future._exception is not None,
    }.get(return_when)
    if enough is None:
        raise ValueError(f"Invalid return condition: {return_when!r}")
    with _changed:
        _changed.wait_for(lambda: all(map(Future.done, futures)) or any(map(enough, futures)), timeout)
        done = set(filter(Future.done, futures))
    return _DoneAndNotDone(done, futures - done)

def as_completed(fs, timeout=None):
    left, waiting = _countdown(timeout), list(dict.fromkeys(fs))
    total = len(waiting)
    while waiting:
        with _changed:
            if not _changed.wait_for(lambda: any(map(Future.done, waiting)), left()):
                raise TimeoutError(f"{len(waiting)} (of {total}) futures unfinished")
            first = waiting.index(min(filter(Future.done, waiting), key=lambda future: future._rank))
        yield waiting.pop(first)

class _Backlog:
    """What a pool shares with its workers, which do not keep the pool itself alive."""

    def __init__(self):
        self.calls, self.idle, self.closed, self.changed = [], 0, False, _threading.Condition()

    def close(self):
        with self.changed:
            self.closed = True
            self.changed.notify_all()

    def work(self, initializer, initargs):
        try:
            if initializer:
                initializer(*initargs)
        except BaseException:
            _unsupported("a pool whose initializer fails")
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.calls or self.closed)
                if not self.calls:
                    return
                call = self.calls.pop(0)
            _run(*call)
            del call
            with self.changed:
                self.idle += not self.calls

def _run(future, fn, args, keywords):
    with _changed:
        if future.cancelled():
            return
        future._state = "running"
    try:
        result = fn(*args, **keywords)
    except BaseException as error:
        future.set_exception(error)
        del future, fn, args, keywords
    else:
        future.set_result(result)

def _results(futures, left):
    try:
        while futures:
            futures[0].exception(left())
            yield futures.pop(0).result()
    finally:
        while futures:
            futures.pop().cancel()

class ThreadPoolExecutor:
    def __init__(self, max_workers=None, thread_name_prefix="", initializer=None, initargs=()):
        global _pools
        if max_workers is not None and max_workers <= 0:
            raise ValueError("max_workers must be greater than 0")
        if initializer is not None and not callable(initializer):
            raise TypeError("initializer must be a callable")
        self._max_workers, self._start, self._threads = max_workers or 8, (initializer, initargs), []
        self._prefix = thread_name_prefix or f"ThreadPoolExecutor-{_pools}"
        _pools += not thread_name_prefix
        self._backlog = _Backlog()
        _threading._before_joining.append(self._backlog.close)

    def submit(self, fn, /, *args, **keywords):
        backlog, future = self._backlog, Future()
        with backlog.changed:
            if backlog.closed:
                raise RuntimeError("cannot schedule new futures after shutdown")
            backlog.calls.append((future, fn, args, keywords))
            backlog.changed.notify()
            if backlog.idle:
                backlog.idle -= 1
            elif len(self._threads) < self._max_workers:
                name = f"{self._prefix}_{len(self._threads)}"
                self._threads.append(_threading.Thread(target=backlog.work, name=name, args=self._start))
                self._threads[-1].start()
        return future

    def map(self, fn, *iterables, timeout=None, chunksize=1, **others):
        for name in others:
            _unsupported(f"ThreadPoolExecutor.map({name}=...)")
        left = _countdown(timeout)
        return _results([self.submit(fn, *args) for args in zip(*iterables)], left)

    def shutdown(self, wait=True, *, cancel_futures=False):
        if cancel_futures:
            for future in [call[0] for call in self._backlog.calls]:
                future.cancel()
        self._backlog.close()
        for thread in self._threads if wait else ():
            thread.join()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.shutdown()
        return False
`;
