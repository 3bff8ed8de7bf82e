export const MOCK = `
import sys as _sys
from functools import wraps as _wraps
from _portwright import unsupported as _unsupported

class _Sentinel:
    def __init__(self, name): self.name = name
    def __repr__(self): return "sentinel." + self.name

class _Sentinels:
    def __getattr__(self, name): return vars(self).setdefault(name, _Sentinel(name))

class _Any:
    def __eq__(self, other): return True
    def __repr__(self): return "<ANY>"

sentinel, ANY = _Sentinels(), _Any()
DEFAULT = sentinel.DEFAULT

class _Call(tuple):
    args = property(lambda self: self[0])
    kwargs = property(lambda self: self[1])
    _path = ""

    def __eq__(self, other):
        return isinstance(other, tuple) and getattr(other, "_path", "") == self._path and (other + ((), {})[len(other):]) == (self[0], self[1])

    def __ne__(self, other):
        return not self == other

    def __repr__(self):
        return f"call{self._path}({', '.join([*map(repr, self.args), *[f'{name}={value!r}' for name, value in self.kwargs.items()]])})"

class _CallMaker:
    def __init__(self, path):
        self._path = path

    def __getattr__(self, name):
        return _CallMaker(f"{self._path}.{name}")

    def __call__(self, /, *args, **keywords):
        made = _Call((args, keywords))
        made._path = self._path
        return made

call = _CallMaker("")

def _is_special(name):
    return name[:2] == name[-2:] == "__"

class _Special:
    """Stands in a mock's own class for a special method, which is made when first used."""

    def __init__(self, name, default):
        self._name, self._default = name, default

    def __get__(self, mock, owner=None):
        if mock is None:
            return self
        if self._name not in vars(mock):
            child = vars(mock)[self._name] = mock._child("." + self._name)
            if self._name == "__iter__":
                child.return_value, child.side_effect = (), lambda: iter(child.return_value)
            elif self._default is not DEFAULT:
                child.return_value = self._default
        return vars(mock)[self._name]

class Mock:
    def __new__(cls, /, *args, **keywords):
        # Special methods are looked up in the class, so each mock has its own.
        return object.__new__(type(cls.__name__, (cls,), {"__module__": cls.__module__}))

    def __init__(self, spec=None, *, side_effect=None, return_value=DEFAULT, wraps=None, name=None, **attributes):
        if "spec_set" in attributes:
            _unsupported("a mock with spec_set")
        vars(self).update(_spec=spec, _wrapped=wraps, _label=name, _returns=return_value, call_args_list=[], mock_calls=[], _parent=None)
        self.side_effect = side_effect
        self.configure_mock(**attributes)

    def configure_mock(self, /, **attributes):
        for path, value in attributes.items():
            setattr(*_follow(self, path), value)

    def _child(self, suffix, wraps=None):
        kind = MagicMock if isinstance(self, PropertyMock) else type(self).__base__
        child = kind(name=(self._label or "mock") + suffix, wraps=wraps)
        child._parent = self, suffix
        return child

    __class__ = property(lambda self: self._spec if isinstance(self._spec, type) else type(self))
    called = property(lambda self: bool(self.call_args_list))
    call_count = property(lambda self: len(self.call_args_list))
    call_args = property(lambda self: self.call_args_list[-1] if self.called else None)
    method_calls = property(lambda self: [each for each in self.mock_calls if each._path and "(" not in each._path and "__" not in each._path])

    @property
    def return_value(self):
        if self._returns is DEFAULT:
            self._returns = self._child("()")
        return self._returns

    def __getattr__(self, name):
        if _is_special(name) or name.startswith("assert"):
            raise AttributeError(name)
        if self._spec is not None and name not in (self._spec if isinstance(self._spec, (list, tuple)) else dir(self._spec)):
            raise AttributeError(f"Mock object has no attribute {name!r}")
        return vars(self).setdefault(name, self._child("." + name, None if self._wrapped is None else getattr(self._wrapped, name)))

    def __setattr__(self, name, value):
        if name == "side_effect" and not (value is None or callable(value) or isinstance(value, BaseException)):
            value = iter(value)
        if _is_special(name) and callable(value):
            setattr(type(self), name, value)
            vars(self).pop(name, None)
        else:
            vars(self)["_returns" if name == "return_value" else name] = value

    def __call__(self, /, *args, **keywords):
        self.call_args_list.append(call(*args, **keywords))
        mock, path = self, ""
        while mock is not None:
            mock.mock_calls.append(_CallMaker(path)(*args, **keywords))
            mock, step = mock._parent or (None, "")
            path = step + path
        effect = self.side_effect
        if effect is not None:
            listed = hasattr(type(effect), "__next__")
            outcome = next(effect) if listed else effect
            if isinstance(outcome, BaseException) or isinstance(outcome, type) and issubclass(outcome, BaseException):
                raise outcome
            outcome = outcome if listed else effect(*args, **keywords)
            if outcome is not DEFAULT:
                return outcome
        return self._wrapped(*args, **keywords) if self._wrapped is not None and self._returns is DEFAULT else self.return_value

    def __repr__(self):
        return f"<{type(self).__name__}{f' name={self._label!r}' if self._label else ''} id='{id(self)}'>"

    def reset_mock(self):
        self.call_args_list, self.mock_calls = [], []
        for child in vars(self).values():
            if isinstance(child, Mock) and child is not self:
                child.reset_mock()

    def _require(self, holds, expected):
        if not holds:
            raise AssertionError(f"Expected {self._label or 'mock'!r} {expected}. Calls: {self.call_args_list}.")

    def assert_called(self): self._require(self.called, "to have been called")
    def assert_not_called(self): self._require(not self.called, "to not have been called")
    def assert_called_once(self): self._require(self.call_count == 1, "to have been called once")

    def assert_called_with(self, /, *args, **keywords):
        self._require(self.call_args == call(*args, **keywords), "to have been called last with other arguments")

    def assert_called_once_with(self, /, *args, **keywords):
        self.assert_called_once()
        self.assert_called_with(*args, **keywords)

    def assert_any_call(self, /, *args, **keywords):
        self.assert_has_calls([call(*args, **keywords)])

    def assert_has_calls(self, calls, any_order=False):
        made, calls = self.mock_calls, list(calls)
        if any_order:
            found = all([len([one for one in made if one == each]) >= calls.count(each) for each in calls])
        else:
            found = any([made[at : at + len(calls)] == calls for at in range(len(made) + 1)])
        self._require(found, f"to have had the calls {calls}")

_SPECIALS = dict(len=0, bool=True, int=1, index=1, float=1.0, complex=1j, contains=False, exit=False)
_SPECIALS.update(dict.fromkeys("iter next enter getitem setitem delitem neg pos abs invert".split(), DEFAULT))
for _name in "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split():
    _SPECIALS.update(dict.fromkeys([_name, "r" + _name, "i" + _name], DEFAULT))

MagicMock = type("MagicMock", (Mock,), {f"__{name}__": _Special(f"__{name}__", default) for name, default in _SPECIALS.items()})

class PropertyMock(Mock):
    def __get__(self, instance, owner=None): return self()
    def __set__(self, instance, value): self(value)

def _follow(owner, path):
    *steps, last = path.split(".")
    for step in steps:
        owner = getattr(owner, step)
    return owner, last

class _Patch:
    def __init__(self, locate, new, new_callable, create, options):
        if "autospec" in options:
            _unsupported("patching with autospec")
        self._locate, self._new, self._make, self._create, self._options = locate, new, new_callable or MagicMock, create, options

    def start(self):
        owner, name = self._target = self._locate()
        if not (self._create or isinstance(owner, type(_sys)) and hasattr(_sys.modules["builtins"], name)):
            getattr(owner, name)
        self._saved = vars(owner).get(name, DEFAULT) if hasattr(owner, "__dict__") else getattr(owner, name)
        new = self._make(**self._options) if self._new is DEFAULT else self._new
        setattr(owner, name, new)
        return new

    def stop(self, *failure):
        delattr(*self._target) if self._saved is DEFAULT else setattr(*self._target, self._saved)
        del self._target, self._saved

    __enter__, __exit__ = start, stop

    def __call__(self, function):
        if isinstance(function, type):
            _unsupported("patch as the decorator of a class")
        patches = [*getattr(function, "_patches", ()), self]
        original = function.__wrapped__ if len(patches) > 1 else function
        def apply(left, args, keywords):
            if not left:
                return original(*args, **keywords)
            with left[0] as new:
                return apply(left[1:], args + (new,) * (left[0]._new is DEFAULT), keywords)
        patched = _wraps(original)(lambda *args, **keywords: apply(patches, args, keywords))
        patched._patches = patches
        return patched

class _Patcher:
    def __call__(self, target, new=DEFAULT, *, new_callable=None, create=False, **options):
        top, _, path = target.partition(".")
        return _Patch(lambda: _follow(__import__(top), path), new, new_callable, create, options)

    def object(self, target, attribute, new=DEFAULT, *, new_callable=None, create=False, **options):
        return _Patch(lambda: (target, attribute), new, new_callable, create, options)

    def __getattr__(self, name):
        _unsupported(f"unittest.mock.patch.{name}")

patch = _Patcher()
`;
