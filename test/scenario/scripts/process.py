import atexit, contextlib, contextvars, faulthandler, gc, importlib.util, io, os, pathlib, platform, sys, sysconfig, tempfile, threading, time, timeit, traceback, tracemalloc, types, warnings
import os.path
from os.path import join

def show(probe):
    try:
        print(repr(probe()))
    except Exception as error:
        print(type(error).__name__, error)

show(lambda: (join("a", "/b", "c"), join("a/", "b"), os.path.split("/a"), os.path.splitext("a/.b.tar.gz"), os.path.splitext(".a"), os.path.normpath("a/../../b/./c"), os.path.dirname("a")))
path = pathlib.Path("/a") / "b.txt"
show(lambda: (path, path.name, path.suffix, path.parent, path.parts, path.with_suffix(".c"), os.fspath(path), isinstance(path, os.PathLike), os.fsencode("é"), pathlib.Path()))
with tempfile.NamedTemporaryFile() as file:
    file.write(b"abc")
    file.flush()
    print(pathlib.Path(file.name).read_bytes(), os.path.getsize(file.name))
show(lambda: os.path.exists(file.name))
with tempfile.TemporaryDirectory() as folder:
    note = pathlib.Path(folder) / "note"
    print(note.write_text("é"), note.read_text(), note.exists())
descriptor, name = tempfile.mkstemp()
with os.fdopen(descriptor, "w") as file:
    print("line", file=file)
show(lambda: (open(name).readlines(), os.remove(name)))
buffer = io.BytesIO(b"one\ntwo")
show(lambda: (buffer.readline(2), buffer.readinto(bytearray(2)), buffer.readlines(), buffer.seek(9), buffer.write(b"!"), buffer.getvalue(), buffer.truncate(2), isinstance(buffer, io.IOBase)))
view = buffer.getbuffer()
show(lambda: buffer.write(b"more"))
show(lambda: io.BytesIO().write("text"))
show(lambda: buffer.fileno())

class Zeros(io.RawIOBase):
    def readinto(self, target):
        target[:] = bytes(len(target))
        return len(target)

show(lambda: (Zeros().read(2), list(io.StringIO("a\nb")), io.StringIO("a").read(0)))
show(lambda: (sys.stdout.writelines(["a", "b\n"]), sys.stdout.flush(), sys.stdout.buffer.write(b"bytes\n"), sys.stdout.buffer.flush(), sys.stdout.fileno()))
show(lambda: (sys.flags.optimize, sys.int_info.bits_per_digit, sys.is_finalizing(), sys.gettrace(), platform.python_implementation(), sysconfig.get_config_var("Py_GIL_DISABLED")))
show(lambda: (faulthandler.enable(), faulthandler.is_enabled(), importlib.util.find_spec("json").name, importlib.util.find_spec("no_such_module")))
show(lambda: (gc.set_threshold(900, 5, 6), gc.get_threshold(), gc.collect() >= 0, gc.get_count()[0] < 50, gc.get_debug()))
show(lambda: tracemalloc.start())
before = tracemalloc.take_snapshot()
kept = bytearray(100_000)
show(lambda: (tracemalloc.get_traced_memory()[0] > 100_000, sum(each.size_diff for each in tracemalloc.take_snapshot().compare_to(before, "lineno")) > 90_000))
del kept
show(lambda: (tracemalloc.get_traced_memory()[0] < 50_000, tracemalloc.stop(), tracemalloc.get_traced_memory()))
show(lambda: (timeit.timeit(lambda: 0, number=3) > 0, len(timeit.repeat("x + 1", "x = 1", number=2, repeat=2))))
variable = contextvars.ContextVar("v", default=1)
show(lambda: (variable.get(), variable.reset(variable.set(2)), variable.get()))
timer = threading.Timer(0.01, print, ["fired"])
show(lambda: (timer.start(), timer.join(), len(threading.enumerate())))
show(lambda: threading.BoundedSemaphore(1).release())
try:
    (lambda: 1 / 0)()
except ZeroDivisionError as error:
    print([(frame.name, frame.line) for frame in traceback.extract_tb(error.__traceback__)], len(traceback.format_exception(error)))
show(lambda: traceback.extract_stack()[-1].name)
show(lambda: atexit.unregister(atexit.register(print, "never")))
with warnings.catch_warnings(record=True) as caught:
    warnings.warn_explicit("w", UserWarning, "f.py", 3)
    print(caught[0].lineno, warnings.formatwarning("w", UserWarning, "f.py", 3))

def outer():
    cell = 1
    return lambda extra: cell + extra

show(lambda: types.FunctionType(outer().__code__, {}, "made", (5,), (types.CellType(2),))())
with contextlib.ExitStack() as stack:
    stack.callback(print, "late")
    later = stack.pop_all()
show(lambda: (later.close(), isinstance(later, contextlib.AbstractContextManager)))
import _thread, logging, resource
show(lambda: logging.basicConfig(stream=sys.stdout, level="INFO"))
logger = logging.getLogger("a.b")
show(lambda: (logger.debug("hidden"), logger.info("shown %d", 1), logging.error("root"), logging.getLogger("a").setLevel(logging.ERROR), logger.warning("hidden")))
show(lambda: (list(traceback.TracebackException.from_exception(KeyError(1)).format()), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > 0))
lock = _thread.allocate_lock()
show(lambda: (lock.acquire(), _thread.start_new_thread(lock.release, ()) > 0, lock.acquire()))

class Failing:
    def __del__(self):
        raise ValueError("ignored")

with contextlib.redirect_stderr(io.StringIO()) as captured:
    Failing()
show(lambda: captured.getvalue().splitlines()[-1])
