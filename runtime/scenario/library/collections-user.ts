/** The classes of `collections` that wrap other containers. */
export const COLLECTIONS_USER = `
from collections.abc import MutableMapping, MutableSequence

__name__ = "collections"

def _forward(cls, names):
    """Gives a class these methods of its data."""
    unwrap = lambda value: value.data if isinstance(value, cls) else value
    for name in names.split():
        setattr(cls, name, lambda self, *args, _name=name, **keywords: getattr(self.data, _name)(*args, **keywords))
    for name in "__eq__ __lt__ __le__ __gt__ __ge__".split() if issubclass(cls, MutableSequence) else ():
        setattr(cls, name, lambda self, other, _name=name: getattr(self.data, _name)(unwrap(other)))
    cls.__abstractmethods__, cls.__hash__ = frozenset(), None

class UserDict(MutableMapping):
    def __init__(self, dict=None, /, **keywords):
        self.data = {}
        self.update(dict or (), **keywords)

    def __getitem__(self, key):
        return self.data[key] if key in self.data or not hasattr(type(self), "__missing__") else self.__missing__(key)

    def __or__(self, other): return type(self)({**self.data, **other})
    def copy(self): return type(self)(self.data)
    __copy__ = copy

class UserList(MutableSequence):
    def __init__(self, initlist=None): self.data = [] if initlist is None else list(initlist)
    def __getitem__(self, at): return type(self)(self.data[at]) if isinstance(at, slice) else self.data[at]
    def __add__(self, other): return type(self)([*self.data, *other])
    def __radd__(self, other): return type(self)([*other, *self.data])
    def __mul__(self, times): return type(self)(self.data * times)
    def copy(self): return type(self)(self.data)
    __rmul__, __copy__ = __mul__, copy

_forward(UserDict, "__len__ __iter__ __contains__ __setitem__ __delitem__ __repr__")
_forward(UserList, "__len__ __contains__ __setitem__ __delitem__ __repr__ append insert pop remove clear count index reverse sort extend")

class ChainMap(MutableMapping):
    def __init__(self, *maps): self.maps = list(maps) or [{}]
    def __iter__(self): return iter({key: None for each in self.maps[::-1] for key in each})
    def __len__(self): return len([*iter(self)])
    def __setitem__(self, key, value): self.maps[0][key] = value
    def __delitem__(self, key): del self.maps[0][key]
    def __repr__(self): return f"{type(self).__name__}({', '.join(map(repr, self.maps))})"
    def new_child(self, m=None): return type(self)({} if m is None else m, *self.maps)
    parents = property(lambda self: type(self)(*self.maps[1:]))

    def __getitem__(self, key):
        for each in self.maps:
            if key in each:
                return each[key]
        raise KeyError(key)
`;
