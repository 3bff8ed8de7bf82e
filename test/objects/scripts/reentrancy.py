def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(type(error).__name__, error)


import gc
import operator
import sys
import types
import weakref

gc.collect()
gc.disable()


class Meddler:
    """Equal to nothing, and empties a container while it is being compared."""

    def __init__(self, container):
        self.container = container

    def __hash__(self):
        return 1

    def __eq__(self, other):
        self.container.clear()
        return False

    def __lt__(self, other):
        self.container.append(0)
        return False

    def __repr__(self):
        self.container.clear()
        return "meddler"

    def __index__(self):
        self.container.clear()
        return 1


def listed(operation):
    items = []
    items += [Meddler(items), Meddler(items), Meddler(items)]
    return operation(items), len(items)


def keyed(operation):
    table = {}
    table[Meddler(table)] = [1]
    return operation(table), len(table)


show(
    lambda: listed(lambda items: 5 in items), lambda: listed(lambda items: items.count(5)), lambda: listed(repr),
    lambda: listed(lambda items: items.remove(5)), lambda: listed(lambda items: items == [1, 2, 3]),
    lambda: listed(lambda items: items.sort()), lambda: listed(lambda items: items[items[0]]),
    lambda: listed(lambda items: items[items[0]:]), lambda: listed(lambda items: items.pop(items[0])),
    lambda: keyed(lambda table: table.get(1)), lambda: keyed(lambda table: table.setdefault(1, 2)), lambda: keyed(repr),
    lambda: keyed(lambda table: table == {1: 2}),
)
seen = []
items = [2, 1]
items.sort(key=lambda item: seen.append(len(items)) or item)
print(seen, items)


class Sheds:
    def __del__(self):
        holder.clear()
        holder.append("refilled")


holder = [Sheds(), 1]
holder[0] = 2
print(holder)
holder = [Sheds(), 1]
holder.clear()
print(holder)


class Link:
    def __init__(self, name, following):
        self.name, self.following = name, following

    def __del__(self):
        died.append(self.name)


died = []
chain = None
for i in range(5000):
    chain = Link(i, chain)
del chain
print(died == list(range(4999, -1, -1)))


class Cached(property):
    "Of the class."


class Point:
    def __init__(self):
        self._x = 0

    x = property(lambda self: self._x, doc="Given.")

    @x.setter
    def x(self, value):
        self._x = value

    @Cached
    def y(self):
        "Of the getter."

    def __call__(self, *args, **kwargs):
        return args, kwargs

    __iter__ = __contains__ = None


class Refs(weakref.ref):
    def __new__(cls, target, note):
        return super().__new__(cls, target)

    def __init__(self, target, note):
        self.note = note


class Module(types.ModuleType):
    def __getattr__(self, name):
        return name


class Ordered(type):
    def mro(cls):
        return [cls, Point, object]


class First:
    def who(self):
        return "first"


class Second:
    def who(self):
        return "second"

    def __len__(self):
        return 2


class Moved(First):
    pass


point = Point()
point.x = 4
proxy = weakref.proxy(point)
module = types.ModuleType("plain", "Text.")
Moved.__bases__ = (Second,)
show(
    lambda: (point.x, Point.x.__doc__, Point.y.__doc__), lambda: proxy(1, k=2), lambda: iter(point), lambda: 1 in point,
    lambda: (isinstance(proxy, Point), proxy == point), lambda: (Refs(point, "n").note, Refs(point, 1)() is point),
    lambda: (module, module.__doc__, dir(module)), lambda: module.missing, lambda: Module("m").anything,
    lambda: Ordered("Odd", (), {}).__mro__, lambda: (Moved().who(), len(Moved())), lambda: types.MethodType(len, "abc")(),
    lambda: types.MappingProxyType({1: 2}), lambda: types.MappingProxyType([]), lambda: operator.setitem(Point.__dict__, "x", 1),
    lambda: classmethod(len).__func__, lambda: staticmethod(len).__get__(1), lambda: int.__add__(1, "a"), lambda: (1).__radd__(2),
    lambda: object.__setattr__(point, "z", 1), lambda: object.__setattr__(Point, "z", 1), lambda: object.__eq__(1, 2),
    lambda: type.__call__(list, "ab"), lambda: type.__name__, lambda: type(type.__dict__["__dict__"]), lambda: vars(point),
    lambda: type.__weakrefoffset__ > 0, lambda: point.__sizeof__() >= 16,
    lambda: (type("Number", (int,), {})(5) + 1, type("Real", (float,), {"__slots__": "unit"})(0.5), type("Raw", (bytes,), {})(b"ab")),
    lambda: [1, 2].__iadd__((3,)), lambda: (1, 2).__mul__(2), lambda: {}.__contains__(1), lambda: [1].__getitem__(slice(None)),
    lambda: [0] * sys.maxsize, lambda: [1, 2][-sys.maxsize - 1 : sys.maxsize : sys.maxsize], lambda: [1, 2].index(2, None),
)
