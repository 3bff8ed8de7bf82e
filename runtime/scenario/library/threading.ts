export const THREADING = String.raw`
import sys
from _portwright import LockType, WeakRef, format_exception, get_ident, raise_flag, start_thread, wait_until
from time import monotonic

Lock = LockType
_running = {}
_made = 0

class RLock:
    def __init__(self):
        self._lock = LockType()
        self._owner = None
        self._depth = 0

    def acquire(self, blocking=True, timeout=-1):
        if self._owner != get_ident() and not self._lock.acquire(blocking, timeout):
            return False
        self._owner = get_ident()
        self._depth += 1
        return True

    def release(self):
        if self._owner != get_ident():
            raise RuntimeError("cannot release un-acquired lock")
        self._depth -= 1
        if not self._depth:
            self._owner = None
            self._lock.release()

    __enter__ = acquire

    def __exit__(self, *failure):
        self.release()

class Event:
    def __init__(self, _purpose="an event"):
        self._flag = []
        self._purpose = _purpose

    def is_set(self):
        return bool(self._flag)

    def set(self):
        raise_flag(self._flag)

    def clear(self):
        if self._flag:
            self._flag = []

    def wait(self, timeout=None):
        return wait_until(self._flag, self._purpose, timeout)

class Condition:
    def __init__(self, lock=None):
        self._lock = RLock() if lock is None else lock
        self.acquire, self.release = self._lock.acquire, self._lock.release
        self._waiters = []

    def __enter__(self):
        return self.acquire()

    def __exit__(self, *failure):
        self.release()

    def _require_held(self, action):
        held = self._lock._owner == get_ident() if isinstance(self._lock, RLock) else self._lock.locked()
        if not held:
            raise RuntimeError(f"cannot {action} on un-acquired lock")

    def wait(self, timeout=None):
        self._require_held("wait")
        woken = Event("a condition")
        self._waiters.append(woken)
        depth = self._lock._depth if isinstance(self._lock, RLock) else 1
        for _ in range(depth):
            self.release()
        woken.wait(timeout)
        for _ in range(depth):
            self.acquire()
        if not woken.is_set():
            self._waiters.remove(woken)
        return woken.is_set()

    def wait_for(self, predicate, timeout=None):
        deadline = None if timeout is None else monotonic() + timeout
        result = predicate()
        while not result:
            notified = self.wait(None if deadline is None else deadline - monotonic())
            result = predicate()
            if not notified:
                break
        return result

    def notify(self, n=1):
        self._require_held("notify")
        for _ in range(min(n, len(self._waiters))):
            self._waiters.pop(0).set()

    def notify_all(self):
        self.notify(len(self._waiters))

class Semaphore:
    def __init__(self, value=1):
        self._value = value
        self._changed = Condition(LockType())

    def acquire(self, blocking=True, timeout=None):
        with self._changed:
            free = self._changed.wait_for(lambda: self._value > 0, timeout if blocking else 0)
            self._value -= free
            return free

    def release(self, n=1):
        with self._changed:
            self._value += n
            self._changed.notify(n)

    __enter__ = acquire

    def __exit__(self, *failure):
        self.release()

class BoundedSemaphore(Semaphore):
    def __init__(self, value=1):
        super().__init__(value)
        self._most = value

    def release(self, n=1):
        if self._value + n > self._most:
            raise ValueError("Semaphore released too many times")
        super().release(n)

class BrokenBarrierError(RuntimeError):
    pass

class Barrier:
    def __init__(self, parties, action=None, timeout=None):
        self.parties, self._action, self._timeout = parties, action, timeout
        self.n_waiting = 0
        self.broken = False
        self._lock = LockType()
        self._opened = Event("a barrier")

    def wait(self, timeout=None):
        with self._lock:
            place, opened = self.n_waiting, self._opened
            self.n_waiting += 1
            if self.n_waiting == self.parties and not self.broken:
                if self._action:
                    self._action()
                self.n_waiting, self._opened = 0, Event("a barrier")
                opened.set()
        if not opened.wait(self._timeout if timeout is None else timeout):
            self.abort()
        if self.broken and opened is self._opened:
            raise BrokenBarrierError
        return place

    def abort(self):
        self.broken = True
        self._opened.set()

def _values_of(owner):
    """This thread's attributes of a local. They go when the thread ends."""
    by_thread, args, keywords = object.__getattribute__(owner, "_local_state")
    if get_ident() not in by_thread:
        by_thread[get_ident()] = {}
        current_thread()._locals.append(WeakRef(owner))
        type(owner).__init__(owner, *args, **keywords)
    return by_thread[get_ident()]

class local:
    __slots__ = ("_local_state", "__weakref__")

    def __new__(cls, /, *args, **keywords):
        self = object.__new__(cls)
        by_thread = {get_ident(): {}}
        object.__setattr__(self, "_local_state", (by_thread, args, keywords))
        current_thread()._locals.append(WeakRef(self))
        return self

    def __getattribute__(self, name):
        values = _values_of(self)
        if name == "__dict__":
            return values
        return values[name] if name in values else object.__getattribute__(self, name)

    def __setattr__(self, name, value):
        _values_of(self)[name] = value

    def __delattr__(self, name):
        if _values_of(self).pop(name, self) is self:
            raise AttributeError(name)

class _ExceptHookArgs:
    def __init__(self, thread):
        self.exc_type, self.exc_value, self.exc_traceback = sys.exc_info()
        self.thread = thread

def excepthook(args):
    if args.exc_type is not SystemExit:
        sys.stderr.write(f"Exception in thread {args.thread.name}:\n{format_exception(args.exc_value)}")

__excepthook__ = excepthook

class Thread:
    def __init__(self, group=None, target=None, name=None, args=(), kwargs=None, *, daemon=None):
        global _made
        if name is None:
            _made += 1
            name = f"Thread-{_made}"
            if sys.version_info >= (3, 10) and hasattr(target, "__name__"):
                name += f" ({target.__name__})"
        self.name = name
        self.daemon = current_thread().daemon if daemon is None else daemon
        self.ident = None
        self._locals = []
        self._target, self._args, self._kwargs = target, args, kwargs or {}
        self._begun = Event("a thread to start")
        self._ended = Event(f"thread {name} to end")

    def start(self):
        if self.ident is not None:
            raise RuntimeError("threads can only be started once")
        start_thread(self._live)
        self._begun.wait()

    def _live(self):
        self.ident = get_ident()
        _running[self.ident] = self
        self._begun.set()
        try:
            self.run()
        except BaseException:
            excepthook(_ExceptHookArgs(self))
        for owner in [weak() for weak in self._locals]:
            if owner is not None:
                object.__getattribute__(owner, "_local_state")[0].pop(self.ident, None)
        del _running[self.ident]
        return self._ended._flag

    def run(self):
        try:
            if self._target is not None:
                self._target(*self._args, **self._kwargs)
        finally:
            del self._target, self._args, self._kwargs

    def join(self, timeout=None):
        if self.ident is None:
            raise RuntimeError("cannot join thread before it is started")
        if self.ident == get_ident():
            raise RuntimeError("cannot join current thread")
        self._ended.wait(timeout)

    def is_alive(self):
        return self.ident is not None and not self._ended.is_set()

    native_id = property(lambda self: self.ident)

    def __repr__(self):
        state = "initial" if self.ident is None else "started" if self.is_alive() else "stopped"
        return f"<{type(self).__name__}({self.name}, {state}{' daemon' * self.daemon}{f' {self.ident}' if self.ident else ''})>"

class Timer(Thread):
    def __init__(self, interval, function, args=None, kwargs=None):
        super().__init__()
        self.interval, self.function, self.args, self.kwargs = interval, function, args or [], kwargs or {}
        self.finished = Event("a timer")

    def cancel(self):
        self.finished.set()

    def run(self):
        if not self.finished.wait(self.interval):
            self.function(*self.args, **self.kwargs)
        self.finished.set()

get_native_id, ThreadError, TIMEOUT_MAX = get_ident, RuntimeError, 9223372036.0

def enumerate():
    return list(_running.values())

def current_thread():
    if get_ident() not in _running:
        foreign = _running[get_ident()] = Thread(name=f"Dummy-{get_ident()}", daemon=True)
        foreign.ident = get_ident()
    return _running[get_ident()]

def main_thread():
    return _main

def active_count():
    return len(_running)

_before_joining = []

def _shut_down():
    while _before_joining:
        _before_joining.pop()()
    while others := [thread for thread in _running.values() if thread is not _main and not thread.daemon]:
        others[0].join()

_main = _running[1] = Thread(name="MainThread", daemon=False)
_main.ident = 1
`;
