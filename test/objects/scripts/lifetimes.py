def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(type(error).__name__, error)


import gc
import sys
import weakref

gc.collect()
gc.disable()
saved = []


class Probe:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("del", self.name)


class Phoenix(Probe):
    def __del__(self):
        print("rises", self.name)
        saved.append(self)


class Slots:
    __slots__ = ("b", "a")


for make in (list, tuple, lambda probes: dict(enumerate(probes))):
    container = make([Probe(1), Probe(2), Probe(3)])
    del container
slots = Slots()
slots.b, slots.a = Probe("b"), Probe("a")
del slots
items = [Probe(4), Probe(5), Probe(6), Probe(7)]
items[0] = None
del items[1:3]
items.clear()

probe = Probe("watched")
probe.child = Probe("child")
first = weakref.ref(probe, lambda ref: print("first", ref()))
second = weakref.ref(probe, lambda ref: print("second", ref()))
plain = weakref.ref(probe)
proxy = weakref.proxy(probe)
print(plain is weakref.ref(probe), plain == first, probe.__weakref__ is plain, proxy.name, hash(plain) == hash(probe))
del probe
show(lambda: proxy.name, lambda: hash(second), lambda: plain == first, lambda: weakref.ref(1), lambda: weakref.ref(Slots()))

phoenix = Phoenix("by count")
ref = weakref.ref(phoenix)
del phoenix
print(ref() is saved[0], gc.is_finalized(saved[0]))
saved.clear()
print(ref())

a, b = Probe("a"), Phoenix("b")
a.other, b.other = b, a
ref = weakref.ref(a, lambda ref: print("callback"))
a.inner = weakref.ref(b, lambda ref: print("never"))
del a, b
print(gc.collect(), ref(), saved[0].other.name)
saved.clear()
print(gc.collect())

ring = [Probe(i) for i in range(4)]
for i, link in enumerate(ring):
    link.next = ring[i - 1]
del ring, link
print(gc.collect())
cycle = []
cycle.append((cycle, {"k": cycle}, {"atomic": 1}))
del cycle
print(gc.collect())
print(gc.is_tracked([]), gc.is_tracked({}), gc.is_tracked({1: []}), gc.is_tracked(1), gc.is_tracked(Slots()))


class Short:
    attribute = Probe("of a class")


ref = weakref.ref(Short)
del Short
print(ref() is None)
gc.collect()
print(ref() is None)

thing = Probe("counted")
base = sys.getrefcount(thing)
types = sys.getrefcount(Probe)
for operation in (
    lambda: [thing] * 3, lambda: {thing: thing}.copy(), lambda: sorted([thing], key=id), lambda: repr([thing]),
    lambda: dict([(thing, thing)]).popitem(), lambda: thing.missing, lambda: {}[thing], lambda: [1].index(thing),
    lambda: list({1: thing}.items()), lambda: slice(thing), lambda: ValueError(thing), lambda: thing.__init__,
    lambda: super(Probe, thing).__eq__(thing), lambda: (thing,) < (thing, 1), lambda: [thing, 1].sort(), lambda: type(thing)(0),
):
    try:
        operation()
    except Exception:
        pass
print(sys.getrefcount(thing) - base, sys.getrefcount(Probe) - types)
del thing
