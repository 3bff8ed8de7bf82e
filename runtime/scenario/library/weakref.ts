export const WEAKREF = `
from _portwright import ProxyTypes, WeakRef as ref, at_shutdown, getweakrefs, proxy

ReferenceType = ref
ProxyType, CallableProxyType = ProxyTypes

class WeakMethod(ref):
    def __new__(cls, meth, callback=None):
        if not hasattr(meth, "__self__") or not hasattr(meth, "__func__"):
            raise TypeError(f"argument should be a bound method, not {type(meth)}")
        self = ref.__new__(cls, meth.__self__, callback)
        self._function, self._bind = ref(meth.__func__), type(meth)
        return self

    def __call__(self):
        instance, function = super().__call__(), self._function()
        return None if instance is None or function is None else self._bind(function, instance)

def getweakrefcount(object):
    return len(getweakrefs(object))

def _forgetter(container, key=None):
    """A callback that removes a dead entry, and does not keep the container alive."""
    owner = ref(container)

    def forget(dead):
        if owner() is not None:
            owner().data.pop(dead if key is None else key[0], None)
    return forget

class _WeakMapping:
    def __init__(self, other=(), /, **keywords):
        self.data = {}
        self.update(other, **keywords)

    def update(self, other=(), /, **keywords):
        for key, value in dict(other, **keywords).items():
            self[key] = value

    def __len__(self):
        return len(self.data)

    def __contains__(self, key):
        return self.get(key, self) is not self

    def get(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            return default

    def setdefault(self, key, default=None):
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key, *default):
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def clear(self):
        self.data.clear()

    def copy(self):
        return type(self)(self.items())

    def popitem(self):
        key = [*self.keys()][-1] if self else self.data.popitem()
        return key, self.pop(key)

    def __eq__(self, other):
        return dict(self.items()) == dict(other.items()) if hasattr(other, "items") else NotImplemented

    def __repr__(self):
        return f"<{type(self).__name__} at {id(self):#x}>"

    def keys(self):
        return (key for key, _ in self.items())

    __iter__ = keys

    def values(self):
        return (value for _, value in self.items())

class WeakValueDictionary(_WeakMapping):
    def __getitem__(self, key):
        value = self.data[key]()
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key, value):
        self.data[key] = ref(value, _forgetter(self, [key]))

    def __delitem__(self, key):
        del self.data[key]

    def items(self):
        return ((key, weak()) for key, weak in list(self.data.items()) if weak() is not None)

class WeakKeyDictionary(_WeakMapping):
    def __getitem__(self, key):
        return self.data[ref(key)]

    def __setitem__(self, key, value):
        self.data[ref(key, _forgetter(self))] = value

    def __delitem__(self, key):
        del self.data[ref(key)]

    def items(self):
        return ((weak(), value) for weak, value in list(self.data.items()) if weak() is not None)

class WeakSet:
    def __init__(self, data=None):
        self._members = WeakKeyDictionary()
        self.update(data or ())

    def add(self, item):
        self._members[item] = None

    def update(self, items):
        for item in items:
            self.add(item)

    def discard(self, item):
        self._members.pop(item, None)

    def remove(self, item):
        del self._members[item]

    def clear(self):
        self._members.clear()

    def __contains__(self, item):
        try:
            return item in self._members
        except TypeError:
            return False

    def pop(self):
        return self._members.popitem()[0]

    def copy(self):
        return type(self)(self)

    def __iter__(self):
        return iter(self._members)

    def __len__(self):
        return len(self._members)

class finalize:
    _pending = {}

    def __init__(self, obj, func, /, *args, **kwargs):
        self.atexit = True
        finalize._pending[self] = (ref(obj, self), func, args, kwargs)

    def __call__(self, _=None):
        if self.alive:
            _, func, args, kwargs = finalize._pending.pop(self)
            return func(*args, **kwargs)

    @property
    def alive(self):
        return self in finalize._pending

    def peek(self):
        if self.alive:
            weak, *call = finalize._pending[self]
            return (weak(), *call)

    def detach(self):
        details = self.peek()
        finalize._pending.pop(self, None)
        return details

def _finalize_survivors():
    for survivor in list(finalize._pending)[::-1]:
        if survivor.atexit:
            survivor()

at_shutdown(_finalize_survivors)
`;
