export const COLLECTIONS = `
from _portwright import caller, is_keyword, types as _types, unsupported as _unsupported

def __getattr__(name):
    # These stand on the abstract classes, which most scripts need not wait for.
    if name in ("ChainMap", "UserDict", "UserList"):
        return getattr(__import__("_collections_user"), name)
    if name == "UserString":
        _unsupported("collections.UserString")
    if name == "abc":
        return __import__("collections.abc").abc
    raise AttributeError(f"module 'collections' has no attribute {name!r}")

def _is_name(text):
    return text.isidentifier() and not is_keyword(text)

class _tuplegetter:
    def __init__(self, at):
        self._at, self.__doc__ = at, f"Alias for field number {at}"

    def __get__(self, instance, owner=None):
        return self if instance is None else tuple.__getitem__(instance, self._at)

    def __set__(self, instance, value):
        raise AttributeError("can't set attribute")

    def __delete__(self, instance):
        raise AttributeError("can't delete attribute")

def namedtuple(typename, field_names, *, rename=False, defaults=None, module=None):
    fields = tuple(map(str, field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names))
    if rename:
        usable = [_is_name(name) and name[0] != "_" and name not in fields[:at] for at, name in enumerate(fields)]
        fields = tuple([name if usable[at] else f"_{at}" for at, name in enumerate(fields)])
    for name in (typename,) + fields:
        if not _is_name(name):
            raise ValueError(f"Type names and field names must be valid identifiers: {name!r}")
    listed = "".join([name + ", " for name in fields])
    new = eval(f"lambda _cls, {listed}: _new(_cls, ({listed}))", {"_new": tuple.__new__})
    new.__name__ = "__new__"
    new.__qualname__ = typename + ".__new__"
    defaults = tuple(defaults or ())
    new.__defaults__ = defaults or None

    def _make(cls, iterable):
        made = tuple.__new__(cls, iterable)
        if len(made) != len(fields):
            raise TypeError(f"Expected {len(fields)} arguments, got {len(made)}")
        return made

    def _replace(self, /, **changes):
        made = self._make([changes.pop(name, value) for name, value in zip(fields, self)])
        if changes:
            raise ValueError(f"Got unexpected field names: {list(changes)!r}")
        return made

    def __repr__(self):
        return type(self).__name__ + "(" + ", ".join([f"{name}={value!r}" for name, value in zip(fields, self)]) + ")"

    namespace = {name: _tuplegetter(at) for at, name in enumerate(fields)}
    namespace.update(__slots__=(), __new__=new, __repr__=__repr__, __match_args__=fields, _fields=fields)
    namespace.update(_make=classmethod(_make), _replace=_replace, _asdict=lambda self: dict(zip(fields, self)))
    namespace.update(__getnewargs__=lambda self: tuple(self))
    namespace.update(_field_defaults=dict(zip(fields[len(fields) - len(defaults):], defaults)))
    namespace.update(__module__=module or caller(1)[2].get("__name__", "__main__"))
    return type(typename, (tuple,), namespace)

class OrderedDict(dict):
    def move_to_end(self, key, last=True):
        self[key] = dict.pop(self, key)
        if not last:
            for other in list(self)[:-1]:
                self[other] = dict.pop(self, other)

    def popitem(self, last=True):
        if not self:
            raise KeyError("dictionary is empty")
        key = list(self)[-1 if last else 0]
        return key, dict.pop(self, key)

    def copy(self):
        return type(self)(self)

    def __reduce__(self):
        return type(self), (), vars(self) or None, None, iter(self.items())

    def __or__(self, other):
        return type(self)({**self, **other}) if isinstance(other, dict) else NotImplemented

    def __eq__(self, other):
        same = dict.__eq__(self, other)
        return list(self) == list(other) if same is True and isinstance(other, OrderedDict) else same

    def __ne__(self, other):
        return not self == other

    def __repr__(self):
        import sys
        shown = dict(self) if sys.version_info >= (3, 12) else list(self.items())
        return f"{type(self).__name__}({repr(shown) if self else ''})"

class defaultdict(dict):
    __slots__ = ("default_factory",)

    def __init__(self, default_factory=None, /, *args, **keywords):
        if default_factory is not None and not callable(default_factory):
            raise TypeError("first argument must be callable or None")
        self.default_factory = default_factory
        dict.__init__(self, *args, **keywords)

    def __missing__(self, key):
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self):
        return type(self)(self.default_factory, self)

    __copy__ = copy

    def __reduce__(self):
        return type(self), () if self.default_factory is None else (self.default_factory,), None, None, iter(self.items())

    def __repr__(self):
        return f"{type(self).__name__}({self.default_factory!r}, {dict.__repr__(self)})"

class Counter(dict):
    def __init__(self, items=None, /, **counts):
        self.update(items, **counts)

    def __missing__(self, key):
        return 0

    def _add(self, sign, items, counts):
        pairs = items.items() if hasattr(items, "items") else [(item, 1) for item in items or ()]
        for key, count in [*pairs, *counts.items()]:
            self[key] += sign * count

    def update(self, items=None, /, **counts):
        self._add(1, items, counts)

    def subtract(self, items=None, /, **counts):
        self._add(-1, items, counts)

    def most_common(self, n=None):
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:n]

    def elements(self):
        return (key for key, count in self.items() for _ in range(count))

    def total(self):
        return sum(self.values())

    def copy(self):
        return type(self)(self)

    def __reduce__(self):
        return type(self), (dict(self),)

    def __delitem__(self, key):
        self.pop(key, None)

    def __pos__(self):
        return self + Counter()

    def __neg__(self):
        return Counter() - self

    def _combine(self, other, combine):
        if not isinstance(other, Counter):
            return NotImplemented
        counts = {key: combine(self[key], other[key]) for key in [*self, *other]}
        return Counter({key: count for key, count in counts.items() if count > 0})

    def __add__(self, other):
        return self._combine(other, lambda a, b: a + b)

    def __sub__(self, other):
        return self._combine(other, lambda a, b: a - b)

    def __and__(self, other):
        return self._combine(other, min)

    def __or__(self, other):
        return self._combine(other, max)

    def __repr__(self):
        return f"{type(self).__name__}({dict(self.most_common()) if self else ''})"

class deque:
    __slots__ = ("_items", "maxlen", "__weakref__")
    __hash__ = None
    __class_getitem__ = classmethod(_types["GenericAlias"])

    def __init__(self, iterable=(), maxlen=None):
        self._items = []
        self.maxlen = maxlen
        self.extend(iterable)

    def _trim(self, end):
        if self.maxlen is not None and len(self._items) > self.maxlen:
            del self._items[end]

    def append(self, item):
        self._items.append(item)
        self._trim(0)

    def appendleft(self, item):
        self._items.insert(0, item)
        self._trim(-1)

    def extend(self, items):
        for item in list(items) if items is self else items:
            self.append(item)

    def extendleft(self, items):
        for item in list(items):
            self.appendleft(item)

    def _take(self, end):
        if not self._items:
            raise IndexError("pop from an empty deque")
        return self._items.pop(end)

    def pop(self):
        return self._take(-1)

    def popleft(self):
        return self._take(0)

    def clear(self):
        while self._items:
            del self._items[0]

    __del__ = clear

    def rotate(self, n=1):
        cut = -n % (len(self._items) or 1)
        self._items = self._items[cut:] + self._items[:cut]

    def reverse(self):
        self._items.reverse()

    def count(self, item):
        return self._items.count(item)

    def copy(self):
        return type(self)(self, self.maxlen)

    def _check(self, index):
        if not -len(self._items) <= index < len(self._items):
            raise IndexError("deque index out of range")
        return index

    def __getitem__(self, index):
        return self._items[self._check(index)]

    def __setitem__(self, index, item):
        self._items[self._check(index)] = item

    def __delitem__(self, index):
        del self._items[self._check(index)]

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        items, length = self._items, len(self._items)
        for position in range(length + 1):
            if len(items) != length:
                raise RuntimeError("deque mutated during iteration")
            yield from items[position : position + 1]

    def __reversed__(self): return reversed(self._items[:])
    def __contains__(self, item): return item in self._items
    def __add__(self, other): return type(self)(self._items + other._items, self.maxlen) if isinstance(other, deque) else NotImplemented
    def __mul__(self, times): return type(self)(self._items * times, self.maxlen)
    def __lt__(self, other): return self._items < other._items if isinstance(other, deque) else NotImplemented
    def __le__(self, other): return self._items <= other._items if isinstance(other, deque) else NotImplemented
    def __reduce__(self): return type(self), () if self.maxlen is None else ((), self.maxlen), None, iter(self)
    __copy__ = copy

    def __iadd__(self, items):
        self.extend(items)
        return self

    def index(self, item, *bounds):
        if item not in self._items[slice(*bounds, *[None] * (2 - len(bounds)))]:
            raise ValueError(f"{item!r} is not in deque")
        return self._items.index(item, *bounds)

    def remove(self, item):
        del self._items[self.index(item)]

    def insert(self, index, item):
        if len(self._items) == self.maxlen:
            raise IndexError("deque already at its maximum size")
        self._items.insert(index, item)

    def __eq__(self, other):
        return self._items == other._items if isinstance(other, deque) else NotImplemented

    def __repr__(self):
        bound = "" if self.maxlen is None else f", maxlen={self.maxlen}"
        return f"{type(self).__name__}({self._items!r}{bound})"
`;
