export const ENUM = `
import sys as _sys
from _portwright import types as _types, unsupported as _unsupported

class auto:
    pass

def _is_member(name, value):
    special = name.startswith("_") and (name.endswith("_") or "__" in name)
    return not special and not hasattr(type(value), "__get__")

class EnumType(type):
    def __new__(meta, name, bases, namespace):
        if bases and {"__new__", "_generate_next_value_", "_ignore_"} & set(namespace):
            _unsupported("an enumeration that makes its own values")
        values = {key: value for key, value in namespace.items() if _is_member(key, value)}
        cls = super().__new__(meta, name, bases, {key: value for key, value in namespace.items() if key not in values})
        cls._member_map_ = {}
        mixed = next((base for base in cls.__mro__ if not isinstance(base, EnumType) and "__new__" in vars(base)))
        for key, value in values.items():
            if isinstance(value, auto):
                value = max([member._value_ for member in cls], default=0) + 1
            args = value if isinstance(value, tuple) else (value,)
            member = object.__new__(cls) if mixed is object else mixed.__new__(cls, *args)
            member._name_, member._value_ = key, value if mixed is object else mixed(*args)
            member.__init__(*args)
            member = next((known for known in cls if known._value_ == member._value_), member)
            type.__setattr__(cls, key, member)
            cls._member_map_[key] = member
        return cls

    def __call__(cls, value, *names, **options):
        if names or options:
            _unsupported("the functional form of an enumeration")
        for member in cls:
            if member is value or member._value_ == value:
                return member
        found = cls._missing_(value)
        if found is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        return found

    def __iter__(cls):
        return (member for name, member in cls._member_map_.items() if member._name_ == name)

    def __reversed__(cls):
        return reversed([*iter(cls)])

    def __len__(cls):
        return sum(1 for _ in cls)

    def __bool__(cls):
        return True

    def __contains__(cls, member):
        return isinstance(member, cls) or _unsupported("looking for a plain value in an enumeration")

    def __getitem__(cls, name):
        return cls._member_map_[name]

    def __setattr__(cls, name, value):
        if name in vars(cls).get("_member_map_", ()):
            raise AttributeError(f"cannot reassign member {name!r}")
        super().__setattr__(name, value)

    def __repr__(cls):
        return f"<enum {cls.__name__!r}>"

    __members__ = property(lambda cls: _types["MappingProxyType"](cls._member_map_))

EnumMeta = EnumType

class Enum(metaclass=EnumType):
    name = property(lambda self: self._name_)
    value = property(lambda self: self._value_)
    _missing_ = classmethod(lambda cls, value: None)

    def __init__(self, *args):
        pass

    def __init_subclass__(cls):
        # A mixed-in type comes first in the MRO, and yet the enumeration words its members.
        for name in ("__repr__", "__str__", "__format__"):
            if not any(name in vars(base) for base in cls.__mro__[: cls.__mro__.index(Enum)] if isinstance(base, EnumType)):
                setattr(cls, name, vars(Enum)[name])

    def __repr__(self):
        return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"

    def __str__(self):
        return f"{type(self).__name__}.{self._name_}"

    def __format__(self, spec):
        mixed = _sys.version_info < (3, 11) and isinstance(self, (int, float, str))
        return format(self._value_ if mixed else str(self), spec)

    def __hash__(self):
        return hash(self._name_)

    def __reduce_ex__(self, protocol):
        return type(self), (self._value_,)

class IntEnum(int, Enum):
    __format__ = int.__format__
    if _sys.version_info >= (3, 11):
        __str__ = int.__repr__
`;
