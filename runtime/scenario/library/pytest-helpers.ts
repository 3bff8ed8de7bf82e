/** The part of `pytest` that a test calls. */
export const PYTEST_HELPERS = String.raw`
import re as _re
import sys as _sys
import warnings as _warnings
from _portwright import summarise as _summarise, unsupported as _unsupported

__version__ = "8.0.0"

def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    _unsupported("pytest." + name)

class _Partial:
    """No table has pytest's real names, so any that is missing may be one."""

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        _unsupported(f"pytest's {type(self).__name__.lstrip('_')}.{name}")

class _Outcome(BaseException):
    __module__ = "builtins"

class Failed(_Outcome):
    __module__ = "builtins"

class Skipped(_Outcome):
    __module__ = "builtins"

class XFailed(Failed):
    __module__ = "builtins"

def fail(reason="", pytrace=True): raise Failed(reason)
def skip(reason="", *, allow_module_level=False): raise Skipped(reason)
def xfail(reason=""): raise XFailed(reason)

fail.Exception, skip.Exception, xfail.Exception = Failed, Skipped, XFailed

def importorskip(modname, *, reason=None):
    try:
        __import__(modname)
    except ImportError as error:
        skip(reason or f"could not import {modname!r}: {error}")
    return _sys.modules[modname]

class ExceptionInfo(_Partial):
    type = property(lambda self: type(self.value))
    typename = property(lambda self: self.type.__name__)
    tb = property(lambda self: self.value.__traceback__)

    def exconly(self):
        return _summarise(self.value).rstrip()

    def errisinstance(self, exc):
        return isinstance(self.value, exc)

    def match(self, regexp):
        text = "\n".join([str(self.value), *getattr(self.value, "__notes__", ())])
        assert _re.search(regexp, text), f"Regex pattern did not match.\n Regex: {regexp!r}\n Input: {text!r}"
        return True

class _Raises:
    def __init__(self, expected, match):
        self._expected, self._match, self._info = expected, match, ExceptionInfo()

    def __enter__(self):
        return self._info

    def __exit__(self, kind, error, traceback):
        if kind is None:
            fail(f"DID NOT RAISE {self._expected}")
        self._info.value = error
        return issubclass(kind, self._expected) and (self._match is None or self._info.match(self._match))

class WarningsRecorder(_Partial):
    def __init__(self, expected=None, match=None):
        self._expected, self._match = expected, match

    def __enter__(self):
        self._catcher = _warnings.catch_warnings(record=True)
        self.list = self._catcher.__enter__()
        _warnings.simplefilter("always")
        return self

    def __exit__(self, kind, error, traceback):
        self._catcher.__exit__()
        if kind is None and self._expected:
            if not [each for each in self if issubclass(each.category, self._expected) and _re.search(self._match or "", str(each.message))]:
                fail(f"DID NOT WARN. No warnings of type {self._expected} were emitted.")

    def __getitem__(self, at): return self.list[at]
    def __len__(self): return len(self.list)
    def clear(self): self.list.clear()

    def pop(self, cls=Warning):
        found = [each for each in self if issubclass(each.category, cls)]
        assert found, f"{cls!r} not found in warning list"
        self.list.remove(found[0])
        return found[0]

def raises(expected_exception, *args, **keywords):
    if not args:
        return _Raises(expected_exception, **{"match": None, **keywords})
    with _Raises(expected_exception, None) as info:
        args[0](*args[1:], **keywords)
    return info

def warns(expected_warning=Warning, *args, **keywords):
    if not args:
        return WarningsRecorder(expected_warning, **keywords)
    with WarningsRecorder(expected_warning):
        return args[0](*args[1:], **keywords)

def deprecated_call(*args, **keywords):
    return warns((DeprecationWarning, PendingDeprecationWarning, FutureWarning), *args, **keywords)

_magnitude = abs

class approx(_Partial):
    __hash__ = None

    def __init__(self, expected, rel=None, abs=None, nan_ok=False):
        self.expected, self.rel, self.abs, self.nan_ok = expected, rel, abs, nan_ok

    def _is_near(self, actual, expected):
        if actual == expected:
            return True
        if not (isinstance(actual, (int, float, complex)) and isinstance(expected, (int, float, complex))):
            return False
        if expected != expected or _magnitude(expected) == float("inf"):
            return self.nan_ok and actual != actual and expected != expected
        relative = self.rel if self.rel is not None else 1e-6 if self.abs is None else 0
        return _magnitude(actual - expected) <= max(relative * _magnitude(expected), 1e-12 if self.abs is None else self.abs)

    def __eq__(self, actual):
        expected = self.expected
        if isinstance(expected, dict):
            return set(actual) == set(expected) and all([self._is_near(actual[key], expected[key]) for key in expected])
        if isinstance(expected, (list, tuple)):
            return hasattr(actual, "__len__") and len(actual) == len(expected) and all(map(self._is_near, actual, expected))
        return self._is_near(actual, expected)

    def __repr__(self):
        return f"approx({self.expected!r})"

class _Mark(_Partial):
    def __init__(self, name, args=(), kwargs={}):
        self.name, self.args, self.kwargs = name, args, kwargs

    def __call__(self, *args, **keywords):
        if len(args) == 1 and not keywords and callable(args[0]) and getattr(args[0], "__name__", "<lambda>") != "<lambda>":
            args[0].pytestmark = [*vars(args[0]).get("pytestmark", ()), self]
            return args[0]
        return _Mark(self.name, self.args + args, {**self.kwargs, **keywords})

class _Marks:
    def __getattr__(self, name):
        return _Mark(name)

mark = _Marks()

class param:
    def __init__(self, *values, marks=(), id=None):
        self.values, self.marks, self.id = values, [marks] if isinstance(marks, _Mark) else list(marks), id

class _Fixture:
    def __init__(self, function, scope, params, autouse, name):
        self.function, self.scope, self.params, self.autouse, self.name = function, scope, params, autouse, name or function.__name__

def fixture(fixture_function=None, *, scope="function", params=None, autouse=False, ids=None, name=None):
    make = lambda function: _Fixture(function, scope, params and list(params), autouse, name)
    return make(fixture_function) if fixture_function else make

class MonkeyPatch(_Partial):
    def __init__(self):
        self._patches = []

    def setattr(self, target, name, value=_Fixture, raising=True):
        from unittest.mock import patch
        self._patches.append(patch(target, name) if value is _Fixture else patch.object(target, name, value, create=not raising))
        self._patches[-1].start()

    def undo(self):
        while self._patches:
            self._patches.pop().stop()

class _Capture(_Partial):
    def readouterr(self):
        from collections import namedtuple
        from io import StringIO
        written = namedtuple("CaptureResult", "out err")(_sys.stdout.getvalue(), _sys.stderr.getvalue())
        _sys.stdout, _sys.stderr = StringIO(), StringIO()
        return written

def _monkeypatch():
    patcher = MonkeyPatch()
    yield patcher
    patcher.undo()

def _recwarn():
    with WarningsRecorder() as recorder:
        yield recorder

def _capsys():
    from io import StringIO
    saved = _sys.stdout, _sys.stderr
    _sys.stdout, _sys.stderr = StringIO(), StringIO()
    yield _Capture()
    _sys.stdout, _sys.stderr = saved

def _tmp_path():
    import pathlib, tempfile
    return pathlib.Path(tempfile.mkdtemp())

_BUILT_IN = {each.__name__[1:]: fixture(each) for each in (_monkeypatch, _recwarn, _capsys, _tmp_path)}
`;
