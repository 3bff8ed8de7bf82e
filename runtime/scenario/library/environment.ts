/** The modules that describe or watch the process. */
export const PLATFORM = `
import sys as _sys

def python_implementation(): return "CPython"
def python_version(): return ".".join(python_version_tuple())
def python_version_tuple(): return tuple(map(str, _sys.version_info[:3]))
def system(): return "Linux"
def machine(): return "x86_64"
def architecture(): return "64bit", "ELF"
`;

export const SYSCONFIG = `
import sys as _sys
from _portwright import unsupported as _unsupported

_VARIABLES = dict(Py_DEBUG=0, Py_TRACE_REFS=0, SIZEOF_VOID_P=8, SIZEOF_LONG=8, SIZEOF_SIZE_T=8, SIZEOF_INT=4, SIZEOF_WCHAR_T=4)
_VARIABLES["Py_GIL_DISABLED"] = int("t" in _sys.abiflags) if _sys.version_info >= (3, 13) else None

def get_config_var(name):
    return _VARIABLES[name] if name in _VARIABLES else _unsupported(f"the configuration variable {name}")
`;

/** A crash is always reported with its stack. */
export const FAULTHANDLER = `
_enabled = False

def enable(file=None, all_threads=True):
    global _enabled
    _enabled = True

def disable():
    global _enabled
    was, _enabled = _enabled, False
    return was

def is_enabled():
    return _enabled
`;

/** It measures the heap's growth since `start`, and knows neither lines nor peaks between readings. */
export const TRACEMALLOC = `
from _portwright import heap_size as _heap_size

_start, _peak = None, 0

def is_tracing():
    return _start is not None

def start(nframe=1):
    global _start
    _start = _start or _heap_size()

def stop():
    global _start, _peak
    _start, _peak = None, 0

def reset_peak():
    global _peak
    _peak = 0

def clear_traces():
    if is_tracing():
        stop()
        start()

def _growth():
    return [max(now - then, 0) for now, then in zip(_heap_size(), _start)] if _start else (0, 0)

def get_traced_memory():
    global _peak
    size = _growth()[0]
    _peak = max(_peak, size)
    return size, _peak

class Statistic:
    def __init__(self, size, count):
        self.size, self.count = size, count

class StatisticDiff(Statistic):
    def __init__(self, new, old):
        super().__init__(new.size, new.count)
        self.size_diff, self.count_diff = new.size - old.size, new.count - old.count

class Snapshot:
    def __init__(self): self._total = Statistic(*_growth())
    def statistics(self, key_type): return [self._total]
    def compare_to(self, old_snapshot, key_type): return [StatisticDiff(self._total, old_snapshot._total)]

def take_snapshot():
    if not is_tracing():
        raise RuntimeError("the tracemalloc module must be tracing memory allocations to take a snapshot")
    return Snapshot()
`;

export const TIMEIT = `
from time import perf_counter as default_timer

class Timer:
    def __init__(self, stmt="pass", setup="pass", *, globals=None):
        names = dict(globals or {})
        def runner(part):
            code = None if callable(part) else compile(part, "<timeit-src>", "exec")
            return (lambda: exec(code, names)) if code else part
        self._run, self._set_up = runner(stmt), runner(setup)

    def timeit(self, number=1000000):
        self._set_up()
        began = default_timer()
        for _ in range(number):
            self._run()
        return default_timer() - began

    def repeat(self, repeat=5, number=1000000):
        return [self.timeit(number) for _ in range(repeat)]

def timeit(stmt="pass", setup="pass", *, number=1000000, globals=None):
    return Timer(stmt, setup, globals=globals).timeit(number)

def repeat(stmt="pass", setup="pass", *, repeat=5, number=1000000, globals=None):
    return Timer(stmt, setup, globals=globals).repeat(repeat, number)
`;

export const THREAD = `
from _portwright import LockType, get_ident
from threading import RLock, Thread as _Thread, local as _local

error, allocate_lock = RuntimeError, LockType

def start_new_thread(function, args, kwargs=None, /):
    thread = _Thread(target=function, args=args, kwargs=kwargs, daemon=True)
    thread.start()
    return thread.ident
`;

/** A temporary folder's files go with the run. */
export const SHUTIL = `
from _portwright import unsupported as _unsupported

def rmtree(path, ignore_errors=False):
    if "tmpdir" not in str(path):
        _unsupported("shutil.rmtree of a folder that tempfile did not make")
`;

export const RESOURCE = `
import time as _time
from _portwright import heap_size as _heap_size, unsupported as _unsupported

RUSAGE_SELF = 0
_most = 0

class struct_rusage:
    def __getattr__(self, name):
        _unsupported("resource.struct_rusage." + name)

def getrusage(who, /):
    """The resident size is the heap's, at its largest reading."""
    global _most
    usage, _most = struct_rusage(), max(_most, _heap_size()[0] // 1024)
    usage.ru_maxrss, usage.ru_utime, usage.ru_stime = _most, _time.process_time(), 0.0
    return usage
`;
