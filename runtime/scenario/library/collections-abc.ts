export const COLLECTIONS_ABC = `
import sys as _sys
from abc import ABCMeta as _ABCMeta, abstractmethod as _abstract
from array import array as _array
from collections import deque as _deque
from _portwright import types as _types

def _protocol(name, bases, methods, inherited="", **mixins):
    """A class that any other with its methods counts as a subclass of. Only its own methods are abstract."""
    def hook(cls, other):
        if cls is not protocol:
            return NotImplemented
        for method in protocol._required:
            owners = [owner for owner in other.__mro__ if method in owner.__dict__]
            if not owners or owners[0].__dict__[method] is None:
                return NotImplemented
        return True
    required = (methods + " " + inherited).split() + [method for base in bases for method in base._required]
    namespace = {method: _abstract(lambda self, *args: None) for method in methods.split()}
    namespace.update(mixins, __slots__=(), __module__=__name__, __subclasshook__=classmethod(hook), _required=required)
    protocol = _ABCMeta(name, bases, {**namespace, "__class_getitem__": classmethod(_types["GenericAlias"])})
    return protocol

def _close(self):
    try:
        self.throw(GeneratorExit)
    except (GeneratorExit, StopIteration):
        pass

Hashable = _protocol("Hashable", (), "__hash__")
Sized = _protocol("Sized", (), "__len__")
Container = _protocol("Container", (), "__contains__")
Callable = _protocol("Callable", (), "__call__")
Iterable = _protocol("Iterable", (), "__iter__")
Iterator = _protocol("Iterator", (Iterable,), "__next__", __iter__=lambda self: self)
Generator = _protocol("Generator", (Iterator,), "send throw", "close", __next__=lambda self: self.send(None), close=_close)
Awaitable = _protocol("Awaitable", (), "__await__")
Coroutine = _protocol("Coroutine", (Awaitable,), "send throw", "close", close=_close)
AsyncIterable = _protocol("AsyncIterable", (), "__aiter__")
AsyncIterator = _protocol("AsyncIterator", (AsyncIterable,), "__anext__", __aiter__=lambda self: self)
AsyncGenerator = _protocol("AsyncGenerator", (AsyncIterator,), "asend athrow", "aclose", __anext__=lambda self: self.asend(None))
Reversible = _protocol("Reversible", (Iterable,), "__reversed__")
Collection = _protocol("Collection", (Sized, Iterable, Container), "")
if _sys.version_info >= (3, 12):
    Buffer = _protocol("Buffer", (), "__buffer__")

class Sequence(Reversible, Collection):
    __slots__ = ()

    @_abstract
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

    def __contains__(self, value): return any(item is value or item == value for item in self)
    def __reversed__(self): return (self[position] for position in range(len(self) - 1, -1, -1))
    def count(self, value): return len([item for item in self if item is value or item == value])

    def index(self, value, start=0, stop=None):
        for position in range(len(self))[start:stop]:
            if (item := self[position]) is value or item == value:
                return position
        raise ValueError

class MutableSequence(Sequence):
    __slots__ = ()
    __setitem__ = __delitem__ = insert = _abstract(lambda self, *args: None)

    def append(self, value): self.insert(len(self), value)
    def remove(self, value): del self[self.index(value)]

    def extend(self, values):
        for value in list(values) if values is self else values:
            self.append(value)

    def pop(self, index=-1):
        value = self[index]
        del self[index]
        return value

    def clear(self):
        while len(self):
            self.pop()

    def reverse(self):
        for low, high in zip(range(len(self) // 2), range(len(self) - 1, 0, -1)):
            self[low], self[high] = self[high], self[low]

    def __iadd__(self, values):
        self.extend(values)
        return self

def _with(kind, operate):
    return lambda self, other: operate(self, other) if isinstance(other, globals()[kind]) else NotImplemented

def _combining(select):
    as_set = lambda self, other: other if isinstance(other, Set) else self._from_iterable(other)
    return _with("Iterable", lambda self, other: self._from_iterable(select(self, as_set(self, other))))

def _within(small, large):
    return len(small) <= len(large) and all(item in large for item in small)

def _outside(items, other):
    return [item for item in items if item not in other]

class Set(Collection):
    __slots__ = ()
    _from_iterable = classmethod(lambda cls, items: cls(items))
    __le__, __ge__ = _with("Set", _within), _with("Set", lambda a, b: _within(b, a))
    __lt__, __gt__ = _with("Set", lambda a, b: len(a) < len(b) and _within(a, b)), _with("Set", lambda a, b: len(b) < len(a) and _within(b, a))
    __eq__ = _with("Set", lambda a, b: len(a) == len(b) and _within(a, b))
    __and__ = __rand__ = _combining(lambda a, b: [item for item in b if item in a])
    __or__ = __ror__ = _combining(lambda a, b: [*a, *b])
    __xor__ = __rxor__ = _combining(lambda a, b: _outside(a, b) + _outside(b, a))
    __sub__, __rsub__ = _combining(_outside), _combining(lambda a, b: _outside(b, a))

    def isdisjoint(self, other):
        return not any(item in self for item in other)

def _updating(change):
    def update(self, other):
        for item, wanted in change(self, list(other)):
            (self.add if wanted else self.discard)(item)
        return self
    return update

class MutableSet(Set):
    __slots__ = ()
    add = discard = _abstract(lambda self, value: None)
    __ior__ = _updating(lambda self, items: [(item, True) for item in items])
    __isub__ = _updating(lambda self, items: [(item, False) for item in items])
    __iand__ = _updating(lambda self, items: [(item, False) for item in _outside(self, items)])
    __ixor__ = _updating(lambda self, items: [(item, item not in self) for item in items])

    def remove(self, value):
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def pop(self):
        for value in self:
            self.discard(value)
            return value
        raise KeyError

    def clear(self):
        while len(self):
            self.pop()

class MappingView(Sized):
    __slots__ = ("_mapping",)
    _from_iterable = set
    def __init__(self, mapping): self._mapping = mapping
    def __len__(self): return len(self._mapping)
    def __repr__(self): return f"{type(self).__name__}({self._mapping!r})"

class KeysView(MappingView, Set):
    __slots__ = ()
    def __contains__(self, key): return key in self._mapping
    def __iter__(self): yield from self._mapping

class ItemsView(MappingView, Set):
    __slots__ = ()
    def __contains__(self, item): return item[0] in self._mapping and item[1] in [self._mapping[item[0]]]
    def __iter__(self): return ((key, self._mapping[key]) for key in self._mapping)

class ValuesView(MappingView, Collection):
    __slots__ = ()
    __contains__ = Sequence.__contains__
    def __iter__(self): return (self._mapping[key] for key in self._mapping)

_ABSENT = object()

class Mapping(Collection):
    __slots__ = ()
    __reversed__ = None
    __eq__ = _with("Mapping", lambda a, b: dict(a.items()) == dict(b.items()))

    @_abstract
    def __getitem__(self, key):
        raise KeyError

    def get(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key): return Mapping.get(self, key, _ABSENT) is not _ABSENT
    def keys(self): return KeysView(self)
    def items(self): return ItemsView(self)
    def values(self): return ValuesView(self)

class MutableMapping(Mapping):
    __slots__ = ()
    __setitem__ = __delitem__ = _abstract(lambda self, *args: None)

    def pop(self, key, default=_ABSENT):
        value = self[key] if default is _ABSENT else Mapping.get(self, key, _ABSENT)
        if value is _ABSENT:
            return default
        del self[key]
        return value

    def popitem(self):
        for key in self:
            return key, MutableMapping.pop(self, key)
        raise KeyError

    def clear(self):
        for key in list(self):
            del self[key]

    def update(self, other=(), /, **keywords):
        for key, value in [*([(key, other[key]) for key in other.keys()] if hasattr(other, "keys") else other), *keywords.items()]:
            self[key] = value

    def setdefault(self, key, default=None):
        value = Mapping.get(self, key, _ABSENT)
        if value is _ABSENT:
            value = self[key] = default
        return value

for _base, _concrete in [
    (Sequence, [tuple, str, bytes, range, memoryview]),
    (MutableSequence, [list, bytearray, _array, _deque]),
    (Set, [frozenset]),
    (KeysView, [type({}.keys())]),
    (ItemsView, [type({}.items())]),
    (ValuesView, [type({}.values())]),
    (MutableSet, [set]),
    (Mapping, [_types["MappingProxyType"]]),
    (MutableMapping, [dict]),
]:
    for _type in _concrete:
        _base.register(_type)
`;
