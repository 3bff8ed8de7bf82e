export const DATACLASSES = String.raw`
import operator as _operator
import sys as _sys
from _portwright import unsupported as _unsupported

class FrozenInstanceError(AttributeError):
    pass

MISSING = object()

class Field:
    def __init__(self, **options):
        vars(self).update(options)

def field(*, default=MISSING, default_factory=MISSING, init=True, repr=True, compare=True, **others):
    if others:
        _unsupported(f"dataclasses.field({next(iter(others))}=...)")
    return Field(default=default, default_factory=default_factory, init=init, repr=repr, compare=compare)

def fields(class_or_instance):
    if not is_dataclass(class_or_instance):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple(class_or_instance.__dataclass_fields__.values())

def is_dataclass(obj):
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")

def replace(obj, /, **changes):
    return type(obj)(**{each.name: getattr(obj, each.name) for each in fields(obj) if each.init} | changes)

def _collect(cls):
    found = {}
    for base in reversed(cls.__mro__):
        found.update(vars(base).get("__dataclass_fields__", {}))
    for name, kind in vars(cls).get("__annotations__", {}).items():
        if "ClassVar" in str(getattr(kind, "_name", kind)):
            continue
        given = getattr(cls, name, MISSING)
        found[name] = each = given if isinstance(given, Field) else field(default=given)
        each.name, each.type = name, kind
        if type(each.default).__hash__ is None:
            raise ValueError(f"mutable default {type(each.default)} for field {name} is not allowed: use default_factory")
        if each.default is not MISSING:
            setattr(cls, name, each.default)
        elif given is each:
            delattr(cls, name)
    return found

def _initializer(cls, frozen):
    scope = {"_set": object.__setattr__ if frozen else setattr, "_missing": MISSING}
    parameters, body = ["self"], ["pass"]
    for each in fields(cls):
        name, value, default = each.name, each.name, ""
        if each.default_factory is not MISSING:
            scope[f"_make_{name}"], default = each.default_factory, "=_missing"
            value = f"_make_{name}()" + (f" if {name} is _missing else {name}" if each.init else "")
        elif each.default is not MISSING:
            scope[f"_default_{name}"], default = each.default, f"=_default_{name}"
        if each.init:
            if not default and "=" in parameters[-1]:
                raise TypeError(f"non-default argument {name!r} follows default argument")
            parameters.append(name + default)
        if each.init or each.default_factory is not MISSING:
            body.append(f"_set(self, {name!r}, {value})")
    if hasattr(cls, "__post_init__"):
        body.append("self.__post_init__()")
    exec(f"def __init__({', '.join(parameters)}): {'; '.join(body)}\n", scope)
    scope["__init__"].__qualname__ = f"{cls.__qualname__}.__init__"
    return scope.pop("__init__")

_showing = set()

def _repr(self):
    if id(self) in _showing:
        return "..."
    _showing.add(id(self))
    try:
        parts = [f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr]
    finally:
        _showing.discard(id(self))
    return f"{type(self).__qualname__}({', '.join(parts)})"

def _refuse_assignment(self, name, value):
    raise FrozenInstanceError(f"cannot assign to field {name!r}")

def _refuse_deletion(self, name):
    raise FrozenInstanceError(f"cannot delete field {name!r}")

def dataclass(cls=None, /, *, init=True, repr=True, eq=True, order=False, frozen=False, **others):
    if others:
        _unsupported(f"dataclass({next(iter(others))}=...)")
    if cls is None:
        return lambda cls: dataclass(cls, init=init, repr=repr, eq=eq, order=order, frozen=frozen)
    cls.__dataclass_fields__ = _collect(cls)
    compared = [each.name for each in fields(cls) if each.compare]

    def key(self):
        return tuple([getattr(self, name) for name in compared])

    def comparison(test):
        return lambda self, other: test(key(self), key(other)) if type(other) is type(self) else NotImplemented

    added = {f"__{name}__": comparison(getattr(_operator, name)) for name in ["eq"] * eq + ["lt", "le", "gt", "ge"] * order}
    if init:
        added["__init__"] = _initializer(cls, frozen)
    if _sys.version_info >= (3, 10):
        added["__match_args__"] = tuple([each.name for each in fields(cls) if each.init])
    if repr:
        added["__repr__"] = _repr
    if eq:
        added["__hash__"] = (lambda self: hash(key(self))) if frozen else None
    if frozen:
        added.update(__setattr__=_refuse_assignment, __delattr__=_refuse_deletion)
    for name, value in added.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, value)
    return cls
`;
