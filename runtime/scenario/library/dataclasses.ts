export const DATACLASSES = String.raw`
import operator as _operator
import sys as _sys

class FrozenInstanceError(AttributeError):
    pass

class _MISSING_TYPE:
    pass

MISSING, KW_ONLY = _MISSING_TYPE(), object()

class InitVar:
    def __init__(self, type): self.type = type
    def __class_getitem__(cls, type): return cls(type)

class Field:
    def __init__(self, **options):
        vars(self).update(options)

def field(*, default=MISSING, default_factory=MISSING, init=True, repr=True, hash=None, compare=True, metadata=None, kw_only=MISSING):
    if default is not MISSING and default_factory is not MISSING:
        raise ValueError("cannot specify both default and default_factory")
    metadata = type(int.__dict__)(metadata or {})
    return Field(**locals())

def is_dataclass(obj):
    return hasattr(obj if isinstance(obj, type) else type(obj), "__dataclass_fields__")

def fields(class_or_instance):
    if not is_dataclass(class_or_instance):
        raise TypeError("must be called with a dataclass type or instance")
    return tuple([each for each in class_or_instance.__dataclass_fields__.values() if each._is_stored])

def replace(obj, /, **changes):
    return type(obj)(**{each.name: getattr(obj, each.name) for each in fields(obj) if each.init} | changes)

def _unfold(value, assemble):
    unfold = lambda item: _unfold(item, assemble)
    if is_dataclass(value) and not isinstance(value, type):
        return assemble([(each.name, unfold(getattr(value, each.name))) for each in fields(value)])
    if isinstance(value, (list, tuple)):
        return getattr(value, "_make", type(value))(map(unfold, value))
    if isinstance(value, dict):
        return type(value)(zip(map(unfold, value), map(unfold, value.values())))
    from copy import deepcopy
    return deepcopy(value)

def asdict(obj, *, dict_factory=dict):
    if not is_dataclass(type(obj)):
        raise TypeError("asdict() should be called on dataclass instances")
    return _unfold(obj, dict_factory)

def astuple(obj, *, tuple_factory=tuple):
    if not is_dataclass(type(obj)):
        raise TypeError("astuple() should be called on dataclass instances")
    return _unfold(obj, lambda pairs: tuple_factory([value for _, value in pairs]))

def _spells(kind, name):
    return name in (kind if isinstance(kind, str) else getattr(kind, "_name", ""))

def _collect(cls, kw_only):
    found = {}
    for base in reversed(cls.__mro__):
        found.update(vars(base).get("__dataclass_fields__", {}))
    for name, kind in vars(cls).get("__annotations__", {}).items():
        if kind is KW_ONLY or _spells(kind, "KW_ONLY"):
            kw_only = True
        elif not _spells(kind, "ClassVar"):
            given = MISSING if name in vars(cls).get("__slots__", ()) else getattr(cls, name, MISSING)
            found[name] = each = given if isinstance(given, Field) else field(default=given)
            each.name, each.type, each.kw_only = name, kind, kw_only if each.kw_only is MISSING else each.kw_only
            each._is_stored = not (kind is InitVar or isinstance(kind, InitVar) or _spells(kind, "InitVar"))
            if type(each.default).__hash__ is None:
                raise ValueError(f"mutable default {type(each.default)} for field {name} is not allowed: use default_factory")
            if each.default is not MISSING:
                setattr(cls, name, each.default)
            elif given is each:
                delattr(cls, name)
    return found

class _Factory:
    def __repr__(self): return "<factory>"

def _initializer(cls, frozen):
    scope = {"_set": object.__setattr__ if frozen else setattr, "_factory": _Factory()}
    positional, named, body = ["self"], [], ["pass"]
    everything = cls.__dataclass_fields__.values()
    for each in everything:
        name, value, default = each.name, each.name, ""
        if each.default_factory is not MISSING:
            scope[f"_make_{name}"], default = each.default_factory, "=_factory"
            value = f"_make_{name}()" + (f" if {name} is _factory else {name}" if each.init else "")
        elif each.default is not MISSING:
            scope[f"_default_{name}"], default = each.default, f"=_default_{name}"
            value = name if each.init else default[1:]
        if each.init:
            if not default and not each.kw_only and "=" in positional[-1]:
                raise TypeError(f"non-default argument {name!r} follows default argument")
            (named if each.kw_only else positional).append(name + default)
        if each._is_stored and (each.init or default):
            body.append(f"_set(self, {name!r}, {value})")
    if hasattr(cls, "__post_init__"):
        body.append(f"self.__post_init__({', '.join([each.name for each in everything if not each._is_stored])})")
    exec(f"def __init__({', '.join(positional + ['*'] * bool(named) + named)}): {'; '.join(body)}\n", scope)
    made = scope.pop("__init__")
    made.__qualname__ = f"{cls.__qualname__}.__init__"
    made.__annotations__ = {each.name: each.type for each in everything if each.init} | {"return": None}
    return made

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

def _set_state(self, state):
    for name, value in state[1].items():
        object.__setattr__(self, name, value)

def _with_slots(cls, weakref_slot):
    inherited = [name for base in cls.__mro__[1:] for name in vars(base).get("__slots__", ())]
    names = [each.name for each in fields(cls)]
    namespace = {name: value for name, value in vars(cls).items() if name not in (*names, "__dict__", "__weakref__")}
    slots = tuple([name for name in names + ["__weakref__"] * weakref_slot if name not in inherited])
    return type(cls)(cls.__name__, cls.__bases__, {"__setstate__": _set_state, **namespace, "__slots__": slots, "__qualname__": cls.__qualname__})

def dataclass(
    cls=None, /, *, init=True, repr=True, eq=True, order=False, unsafe_hash=False, frozen=False,
    match_args=True, kw_only=False, slots=False, weakref_slot=False,
):
    def key(self, wanted=lambda each: each.compare):
        return tuple([getattr(self, each.name) for each in fields(self) if wanted(each)])

    def comparison(test):
        return lambda self, other: test(key(self), key(other)) if type(other) is type(self) else NotImplemented

    def decorate(cls):
        cls.__dataclass_fields__ = _collect(cls, kw_only)
        added = {f"__{name}__": comparison(getattr(_operator, name)) for name in ["eq"] * eq + ["lt", "le", "gt", "ge"] * order}
        if init:
            added["__init__"] = _initializer(cls, frozen)
        if match_args and _sys.version_info >= (3, 10):
            added["__match_args__"] = tuple([each.name for each in cls.__dataclass_fields__.values() if each.init and not each.kw_only])
        if repr:
            added["__repr__"] = _repr
        if unsafe_hash or eq and frozen:
            added["__hash__"] = lambda self: hash(key(self, lambda each: each.compare if each.hash is None else each.hash))
        elif eq:
            added["__hash__"] = None
        if frozen:
            added.update(__setattr__=_refuse_assignment, __delattr__=_refuse_deletion)
        for name, value in added.items():
            if vars(cls).get(name) is None:
                setattr(cls, name, value)
        return _with_slots(cls, weakref_slot) if slots else cls

    return decorate if cls is None else decorate(cls)

def make_dataclass(cls_name, fields, *, bases=(), **options):
    rows = [(row, "typing.Any") if isinstance(row, str) else row for row in fields]
    namespace = {row[0]: row[2] for row in rows if len(row) == 3} | {"__annotations__": {row[0]: row[1] for row in rows}}
    return dataclass(type(cls_name, bases, namespace), **options)
`;
