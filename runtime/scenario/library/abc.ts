export const ABC = `
from _portwright import WeakRef

def abstractmethod(function):
    function.__isabstractmethod__ = True
    return function

class ABCMeta(type):
    def __new__(meta, name, bases, namespace, /, **keywords):
        cls = super().__new__(meta, name, bases, namespace, **keywords)
        names = set(namespace)
        for base in bases:
            names.update(getattr(base, "__abstractmethods__", ()))
        cls.__abstractmethods__ = frozenset(
            [each for each in names if getattr(getattr(cls, each, None), "__isabstractmethod__", False)]
        )
        cls._abc_registered = []
        return cls

    def register(cls, subclass):
        if not isinstance(subclass, type):
            raise TypeError("Can only register classes")
        cls._abc_registered.append(WeakRef(subclass))
        return subclass

    def __instancecheck__(cls, instance):
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass):
        if not isinstance(subclass, type):
            raise TypeError("issubclass() arg 1 must be a class")
        verdict = cls.__subclasshook__(subclass)
        if verdict is not NotImplemented:
            return verdict
        if cls in subclass.__mro__:
            return True
        for other in [ref() for ref in cls._abc_registered] + type.__subclasses__(cls):
            if other is not None and issubclass(subclass, other):
                return True
        return False

class ABC(metaclass=ABCMeta):
    __slots__ = ()
`;

export const COLLECTIONS_ABC = `
from abc import ABCMeta, abstractmethod
from types import MappingProxyType

def _protocol(name, bases, *methods):
    def hook(cls, other):
        if cls is not protocol:
            return NotImplemented
        for method in protocol._required:
            owners = [owner for owner in other.__mro__ if method in owner.__dict__]
            if not owners or owners[0].__dict__[method] is None:
                return NotImplemented
        return True

    required = methods + tuple([method for base in bases for method in base._required])
    namespace = {method: abstractmethod(lambda self, *args: None) for method in methods}
    namespace.update(__slots__=(), __module__=__name__, __subclasshook__=classmethod(hook), _required=required)
    protocol = ABCMeta(name, bases, namespace)
    return protocol

Hashable = _protocol("Hashable", (), "__hash__")
Sized = _protocol("Sized", (), "__len__")
Container = _protocol("Container", (), "__contains__")
Callable = _protocol("Callable", (), "__call__")
Iterable = _protocol("Iterable", (), "__iter__")
Iterator = _protocol("Iterator", (Iterable,), "__next__")
Iterator.__iter__ = lambda self: self
Iterator.__abstractmethods__ = frozenset(["__next__"])
Awaitable = _protocol("Awaitable", (), "__await__")
AsyncIterable = _protocol("AsyncIterable", (), "__aiter__")
Reversible = _protocol("Reversible", (Iterable,), "__reversed__")
Collection = _protocol("Collection", (Sized, Iterable, Container))

class Sequence(Reversible, Collection):
    __slots__ = ()

    @abstractmethod
    def __getitem__(self, index):
        raise IndexError

    def __iter__(self):
        position = 0
        while True:
            try:
                item = self[position]
            except IndexError:
                return
            yield item
            position += 1

    def __contains__(self, value):
        return any(item is value or item == value for item in self)

    def __reversed__(self):
        return (self[position] for position in range(len(self) - 1, -1, -1))

    def count(self, value):
        return len([item for item in self if item is value or item == value])

class MutableSequence(Sequence):
    __slots__ = ()

class Set(Collection):
    __slots__ = ()

class MutableSet(Set):
    __slots__ = ()

class Mapping(Collection):
    __slots__ = ()

    @abstractmethod
    def __getitem__(self, key):
        raise KeyError

    def get(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key):
        absent = object()
        return Mapping.get(self, key, absent) is not absent

    def keys(self):
        return dict.fromkeys(iter(self)).keys()

    def items(self):
        return {key: self[key] for key in self}.items()

    def values(self):
        return {key: self[key] for key in self}.values()

    def __eq__(self, other):
        return dict(self.items()) == dict(other.items()) if isinstance(other, Mapping) else NotImplemented

class MutableMapping(Mapping):
    __slots__ = ()

    def pop(self, key, *default):
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def clear(self):
        for key in list(self):
            del self[key]

    def update(self, other=(), /, **keywords):
        for key, value in dict(other, **keywords).items():
            self[key] = value

    def setdefault(self, key, default=None):
        if key not in self:
            self[key] = default
        return self[key]

for _abstract, _concrete in [
    (Sequence, [tuple, str, bytes, range, memoryview]),
    (MutableSequence, [list, bytearray]),
    (Set, [frozenset, type({}.keys()), type({}.items())]),
    (MutableSet, [set]),
    (Mapping, [MappingProxyType]),
    (MutableMapping, [dict]),
]:
    for _type in _concrete:
        _abstract.register(_type)
`;
