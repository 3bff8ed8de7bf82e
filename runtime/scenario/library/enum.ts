export const ENUM = `
import sys as _sys
from _portwright import caller as _caller, types as _types, unsupported as _unsupported

_MODERN = _sys.version_info >= (3, 11)

class auto:
    pass

def _is_member(name, value):
    special = name.startswith("_") and (name.endswith("_") or "__" in name)
    return not special and not hasattr(type(value), "__get__")

class _Body(dict):
    """Numbers each auto() at once, so that later lines can compute with it."""

    def __setitem__(self, name, value):
        if name == "_ignore_":
            _unsupported("an enumeration with _ignore_")
        if _is_member(name, value) and name in self:
            raise TypeError(f"{name!r} already defined as {self[name]!r}")
        if isinstance(value, auto):
            earlier = [known for key, known in self.items() if _is_member(key, known)]
            generate = self.get("_generate_next_value_", self.generate)
            value = getattr(generate, "__func__", generate)(name, 1, len(earlier), earlier)
        super().__setitem__(name, value)

class EnumType(type):
    @classmethod
    def __prepare__(meta, name, bases):
        body = _Body()
        body.generate = bases and bases[-1]._generate_next_value_
        return body

    def __new__(meta, name, bases, namespace):
        for base in bases:
            if getattr(base, "_member_map_", None):
                raise TypeError(f"<enum {name!r}> cannot extend {base!r}")
        values = {key: value for key, value in namespace.items() if _is_member(key, value)}
        cls = super().__new__(meta, name, bases, {key: value for key, value in namespace.items() if key not in values})
        cls._member_map_, cls._combinations_ = {}, {}
        cls._member_type_ = mixed = next(base for base in cls.__mro__ if not isinstance(base, EnumType) and "__new__" in vars(base))
        for key, value in values.items():
            args = value if isinstance(value, tuple) else (value,)
            member = object.__new__(cls) if cls.__new__ is object.__new__ else cls.__new__(cls, *args)
            member._name_ = key
            if "_value_" not in vars(member):
                member._value_ = value if mixed is object else mixed(*args)
            member.__init__(*args)
            member = next((known for known in cls._member_map_.values() if known._value_ == member._value_), member)
            type.__setattr__(cls, key, member)
            cls._member_map_[key] = member
        return cls

    def __call__(cls, value, names=None, *, module=None, start=1):
        if names is not None:
            return cls._derive(value, names, module or _caller(1)[2].get("__name__"), start)
        for member in cls._member_map_.values():
            if member is value or member._value_ == value:
                return member
        found = cls._missing_(value)
        if found is None:
            raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")
        return found

    def _derive(cls, name, names, module, start):
        names, values = names.replace(",", " ").split() if isinstance(names, str) else names, {}
        for entry in names.items() if isinstance(names, dict) else names:
            key, value = (entry, cls._generate_next_value_(entry, start, len(values), [*values.values()])) if isinstance(entry, str) else entry
            values[key] = value
        return type(cls)(name, (cls,), {**values, "__module__": module})

    def __iter__(cls):
        return (member for name, member in cls._member_map_.items() if member._name_ == name and member._is_listed_())

    def __contains__(cls, value):
        if isinstance(value, Enum) or _sys.version_info >= (3, 12):
            return isinstance(value, cls) or any(member._value_ == value for member in cls)
        raise TypeError(f"unsupported operand type(s) for 'in': '{type(value).__qualname__}' and '{'EnumType' if _MODERN else 'EnumMeta'}'")

    def __setattr__(cls, name, value):
        if name in vars(cls).get("_member_map_", ()):
            raise AttributeError(f"cannot reassign member {name!r}")
        super().__setattr__(name, value)

    def __reversed__(cls): return reversed([*iter(cls)])
    def __len__(cls): return sum(1 for _ in cls)
    def __bool__(cls): return True
    def __getitem__(cls, name): return cls._member_map_[name]
    def __repr__(cls): return f"<{'flag' if _MODERN and issubclass(cls, Flag) else 'enum'} {cls.__name__!r}>"
    __members__ = property(lambda cls: _types["MappingProxyType"](cls._member_map_))

EnumMeta = EnumType

class Enum(metaclass=EnumType):
    name = property(lambda self: self._name_)
    value = property(lambda self: self._value_)
    _missing_ = classmethod(lambda cls, value: None)
    _generate_next_value_ = staticmethod(lambda name, start, count, last_values: max(last_values, default=start - 1) + 1)

    def __init_subclass__(cls):
        # A mixed-in type comes first in the MRO, and yet the enumeration words its members.
        for name in ("__repr__", "__str__", "__format__", "__reduce_ex__"):
            owners = [base for base in cls.__mro__ if isinstance(base, EnumType) and name in vars(base)]
            setattr(cls, name, vars(owners[0])[name])

    def __format__(self, spec):
        return format(self._value_ if not _MODERN and isinstance(self, (int, float, str)) else str(self), spec)

    def __init__(self, *args): pass
    def _is_listed_(self): return True
    def __repr__(self): return f"<{type(self).__name__}.{self._name_}: {self._value_!r}>"
    def __str__(self): return f"{type(self).__name__}.{self._name_}"
    def __hash__(self): return hash(self._name_)
    def __reduce_ex__(self, protocol): return type(self), (self._value_,)

class IntEnum(int, Enum):
    __format__ = int.__format__
    if _MODERN:
        __str__ = int.__repr__

def _bitwise(name):
    def operate(self, other):
        if not isinstance(other, (type(self), self._member_type_ if isinstance(self, int) else ())):
            return NotImplemented
        return type(self)(getattr(self._value_, name)(getattr(other, "_value_", other)))
    return operate

class Flag(Enum):
    _generate_next_value_ = staticmethod(lambda name, start, count, last_values: 1 << max(last_values).bit_length() if count else start)
    __or__, __and__, __xor__ = __ror__, __rand__, __rxor__ = [*map(_bitwise, ("__or__", "__and__", "__xor__"))]

    @classmethod
    def _missing_(cls, value):
        if not _MODERN or not isinstance(value, int) or value < 0:
            _unsupported("a negative combination of flags, or any before Python 3.11")
        if value not in cls._combinations_:
            parts = [member for member in cls if member._value_ & value]
            unknown = value - sum([member._value_ for member in parts])
            if unknown and not issubclass(cls, int):
                _unsupported("the error of a value that no flag has")
            made = cls._combinations_[value] = int.__new__(cls, value) if issubclass(cls, int) else object.__new__(cls)
            made._value_, made._name_ = value, "|".join([member._name_ for member in parts] + [str(unknown)] * bool(parts and unknown)) or None
        return cls._combinations_[value]

    def _is_listed_(self): return not _MODERN or bin(self._value_).count("1") == 1
    def __iter__(self): return (member for member in type(self) if member._value_ & self._value_)
    def __len__(self): return bin(self._value_).count("1")
    def __bool__(self): return bool(self._value_)
    def __contains__(self, other): return other._value_ & self._value_ == other._value_
    def __invert__(self): return type(self)(sum([member._value_ for member in type(self)]) & ~self._value_)
    def __repr__(self): return Enum.__repr__(self) if self._name_ else f"<{type(self).__name__}: {self._value_}>"
    def __str__(self): return Enum.__str__(self) if self._name_ else f"{type(self).__name__}({self._value_})"

class IntFlag(int, Flag):
    __or__, __and__, __xor__ = __ror__, __rand__, __rxor__ = Flag.__or__, Flag.__and__, Flag.__xor__
    __format__ = int.__format__

    def __invert__(self):
        return type(self)(~self._value_ % 2 ** max([self, *type(self)]).bit_length())

    if _MODERN:
        __str__ = int.__repr__

if _MODERN:
    class StrEnum(str, Enum):
        __str__, __format__ = str.__str__, str.__format__
        _generate_next_value_ = staticmethod(lambda name, start, count, last_values: name.lower())

def unique(enumeration):
    aliases = [f"{name} -> {member._name_}" for name, member in enumeration.__members__.items() if name != member._name_]
    if aliases:
        raise ValueError(f"duplicate values found in {enumeration!r}: {', '.join(aliases)}")
    return enumeration
`;
