export const TYPING = `
import sys as _sys
from abc import ABCMeta as _ABCMeta
from _portwright import caller as _caller, types as _types, unsupported as _unsupported

TYPE_CHECKING, Text = False, str
_NoneType = type(None)

def cast(typ, val): return val
def final(f): return f
overload = no_type_check = final
if _sys.version_info >= (3, 12):
    override = final

def _show(item):
    if isinstance(item, list):
        return f"[{', '.join(map(_show, item))}]"
    if type(item) is _types["GenericAlias"] or not isinstance(item, type):
        return "..." if item is ... else repr(item)
    return f"{item.__module__}.{item.__qualname__}".removeprefix("builtins.")

def _as_type(item):
    return _NoneType if item is None else ForwardRef(item) if isinstance(item, str) else item

class _Type:
    def __or__(self, other): return Union[self, other]
    def __ror__(self, other): return Union[other, self]

class ForwardRef(_Type):
    def __init__(self, arg): self.__forward_arg__ = arg
    def __repr__(self): return f"ForwardRef({self.__forward_arg__!r})"

class TypeVar(_Type):
    def __init__(self, name, *constraints, bound=None, covariant=False, contravariant=False):
        self.__name__, self.__constraints__, self.__bound__ = name, constraints, bound
        self._sign = "+" if covariant else "-" if contravariant else "~"

    def __repr__(self):
        return self._sign + self.__name__

if _sys.version_info >= (3, 10):
    class ParamSpec(TypeVar):
        args = property(lambda self: ForwardRef(self.__name__ + ".args"))
        kwargs = property(lambda self: ForwardRef(self.__name__ + ".kwargs"))

class NewType(_Type):
    def __init__(self, name, tp): self.__name__, self.__supertype__, self._module = name, tp, _caller(1)[2].get("__name__")
    def __call__(self, value): return value
    def __repr__(self): return f"{self._module}.{self.__name__}"

class _Alias(_Type):
    def __init__(self, name, origin, args=None):
        self._name, self._origin, self._args = name, origin or self, args

    @property
    def __origin__(self):
        # A class from another module is named, so that only a script which needs it waits for its import.
        if not isinstance(self._origin, str):
            return self._origin
        module, _, name = self._origin.rpartition(".")
        return getattr(__import__(module, fromlist=[name]), name)

    __args__ = property(lambda self: tuple([each for item in self._args for each in (item if isinstance(item, list) else [item])]))

    def __getitem__(self, args):
        if self._args is not None:
            _unsupported("substituting type variables")
        args = args if isinstance(args, tuple) else (args,)
        if self is Optional:
            return Union[(*args, None)]
        kept = len(args) if self is Literal else len(args) - 1 if self is Annotated else 0
        args = (*map(_as_type, args[: len(args) - kept]), *args[len(args) - kept :])
        if self is Union:
            args = tuple(dict.fromkeys([each for item in args for each in (item.__args__ if _is_union(item) else [item])]))
            if len(args) == 1:
                return args[0]
        return _Alias(self._name, self._origin, args)

    def __repr__(self):
        if self._args is None:
            return self._name
        if self._origin is Union and len(self._args) == 2 and _NoneType in self._args:
            return f"typing.Optional[{_show(self._args[self._args[0] is _NoneType])}]"
        return self._name + (_show(list(self._args)) if self._args else "[()]")

    def _key(self): return self._name, frozenset(self._args) if self._args and self._origin is Union else self._args and self.__args__
    def __eq__(self, other): return self._key() == other._key() if isinstance(other, _Alias) else NotImplemented
    def __hash__(self): return hash(self._key())
    def __instancecheck__(self, instance): return self.__subclasscheck__(type(instance))

    def __subclasscheck__(self, cls):
        if _is_union(self):
            return issubclass(cls, self._args)
        if self._args is not None:
            raise TypeError("Subscripted generics cannot be used with class and instance checks")
        if self.__origin__ is self:
            raise TypeError(f"{self} cannot be used with isinstance()")
        return issubclass(cls, self.__origin__)

    def __call__(self, *args, **keywords):
        if self._name.startswith("typing."):
            _unsupported(f"calling {self}")
        return self.__origin__(*args, **keywords)

    def __mro_entries__(self, bases):
        later = [getattr(base, "__origin__", base) for base in bases[bases.index(self) + 1 :]]
        needs_generic = not any([isinstance(base, type) and issubclass(base, Generic) for base in later])
        own = () if self.__origin__ is Generic else (self.__origin__,)
        return own + (Generic,) * (needs_generic and not (own and issubclass(own[0], Generic)))

def _is_union(item):
    return type(item) is _types.get("UnionType") or isinstance(item, _Alias) and item._origin is Union and item is not Union

_ABSTRACT = """AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine Generator Hashable ItemsView
    Iterable Iterator KeysView Mapping MappingView MutableMapping MutableSequence MutableSet Reversible Sequence Sized ValuesView"""
_ORIGINS = dict(List=list, Dict=dict, Set=set, FrozenSet=frozenset, Tuple=tuple, Type=type, AbstractSet="collections.abc.Set")
_ORIGINS.update(Deque="collections.deque", DefaultDict="collections.defaultdict", ContextManager="contextlib.AbstractContextManager")
_ORIGINS.update({name: "collections." + name for name in ("OrderedDict", "Counter", "ChainMap")})
_ORIGINS.update({name: "collections.abc." + name for name in _ABSTRACT.split()})
_FORMS = "Any Union Optional Literal Annotated ClassVar Final NoReturn IO BinaryIO TextIO".split()
_FORMS += "Concatenate TypeAlias TypeGuard".split() * (_sys.version_info >= (3, 10)) + "Self Never LiteralString NotRequired Required".split() * (_sys.version_info >= (3, 11))
for _name, _origin in {**_ORIGINS, **dict.fromkeys(_FORMS)}.items():
    globals()[_name] = _Alias("typing." + _name, _origin)
AnyStr = TypeVar("AnyStr", bytes, str)

class Generic:
    __slots__ = ()

    def __class_getitem__(cls, args):
        return _Alias(_show(cls), cls)[args]

class _ProtocolMeta(_ABCMeta):
    def _members(cls):
        if not any([base.__name__ == "Protocol" for base in cls.__bases__]):
            return None
        if not getattr(cls, "_is_runtime_protocol", False):
            raise TypeError("Instance and class checks can only be used with @runtime_checkable protocols")
        own = [base for base in cls.__mro__ if isinstance(base, _ProtocolMeta) and base is not Protocol]
        methods = [name for base in own for name, value in vars(base).items() if isinstance(value, (property, type(cast)))]
        return methods + [name for base in own for name in vars(base).get("__annotations__", ())]

    def __instancecheck__(cls, instance):
        members = cls._members()
        return cls in type(instance).__mro__ or members is not None and all([hasattr(instance, name) for name in members])

    def __subclasscheck__(cls, other):
        members = cls._members()
        return cls in other.__mro__ or members is not None and all([any([name in vars(base) for base in other.__mro__]) for name in members])

class Protocol(Generic, metaclass=_ProtocolMeta):
    __slots__ = ()

def runtime_checkable(cls):
    cls._is_runtime_protocol = True
    return cls

for _name in "Abs Bytes Complex Float Index Int Round".split():
    globals()["Supports" + _name] = runtime_checkable(_ProtocolMeta("Supports" + _name, (Protocol,), {f"__{_name.lower()}__": cast}))

def get_origin(tp):
    if isinstance(tp, (_Alias, _types["GenericAlias"])):
        return None if tp.__origin__ is tp else tp.__origin__
    return type(tp) if _is_union(tp) else None

def get_args(tp):
    return tp._args or () if isinstance(tp, _Alias) else tp.__args__ if get_origin(tp) else ()

def get_type_hints(obj):
    hints = {}
    for owner in obj.__mro__[::-1] if isinstance(obj, type) else [obj]:
        for name, hint in (vars(owner).get("__annotations__", {}) if isinstance(owner, type) else owner.__annotations__).items():
            hints[name] = _as_type(eval(hint, vars(_sys.modules[owner.__module__])) if isinstance(hint, str) else hint)
    return hints

class _TypedDictMeta(type):
    def __new__(meta, name, bases, namespace, total=True): return super().__new__(meta, name, bases, namespace)
    def __init__(cls, *args, total=True): cls.__total__ = total
    def __call__(cls, *args, **keywords): return _unsupported("calling TypedDict") if cls is TypedDict else dict(*args, **keywords)

class TypedDict(dict, metaclass=_TypedDictMeta):
    pass

class _NamedTupleMeta(type):
    def __new__(meta, name, bases, namespace):
        if not bases:
            return super().__new__(meta, name, bases, namespace)
        fields = namespace.get("__annotations__", {})
        given = [field in namespace for field in fields]
        reserved = "__new__ __init__ __slots__ __getnewargs__ __classcell__ _fields _field_defaults _make _replace _asdict"
        if len(bases) > 1 or given != sorted(given) or any(key in namespace for key in reserved.split()):
            _unsupported("a typing.NamedTuple with other bases, a misplaced default or a reserved name")
        defaults = [namespace[field] for field in fields if field in namespace]
        from collections import namedtuple
        cls = namedtuple(name, list(fields), defaults=defaults, module=namespace["__module__"])
        for key, value in namespace.items():
            if key not in fields:
                setattr(cls, key, value)
        return cls

    def __call__(cls, typename, fields, /):
        namespace = {"__annotations__": dict(fields), "__module__": _caller(1)[2].get("__name__", "__main__")}
        return _NamedTupleMeta(typename, (cls,), namespace)

class NamedTuple(metaclass=_NamedTupleMeta):
    pass
`;
