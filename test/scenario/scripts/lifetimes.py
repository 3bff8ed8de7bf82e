import gc
import sys
import weakref

gc.disable()


class Probe:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print("  dies:", self.name)

    def __add__(self, other):
        return 0

    __eq__ = __getitem__ = __contains__ = __add__

    def __setitem__(self, key, value):
        pass

    def method(self, other):
        del self
        print("  in method")

    def __enter__(self):
        return Probe("entered")

    def __exit__(self, *failure):
        print("  exit")


def frame_order(b, a, *rest, k):
    z = Probe("z")
    cell = Probe("cell")
    y = Probe("y")
    (lambda: cell)


def drops(argument):
    del argument
    print("  after del")


def fails(argument):
    local = Probe("local")
    raise ValueError


def catches():
    own = Probe("catcher's")
    try:
        fails(Probe("argument"))
    except ValueError as error:
        return error


def paused():
    held = Probe("held")
    yield


def store_item():
    Probe("container")[Probe("key")] = Probe("value")


def store_attribute():
    Probe("owner").name2 = Probe("value")


def loop():
    for item in [Probe("first"), Probe("second")]:
        print("  body")
        break
    print("  after loop")


def managed():
    with Probe("manager"):
        print("  body")
    print("  after with")


def handled():
    try:
        [Probe("below"), Probe("above"), fails(Probe("argument"))]
    except ValueError:
        print("  handler")
    print("  after handler")


def kept():
    error = catches()
    print("  kept")
    error.__traceback__ = None
    print("  cleared")


def suspended():
    generator = paused()
    next(generator)
    print("  paused")
    del generator
    print("  dropped")


def swap():
    a, b = Probe("a"), Probe("b")
    a, b = Probe("c"), Probe("d")
    print("  replaced")


CASES = {
    "operands": lambda: Probe("left") + Probe("right"),
    "comparison": lambda: Probe("left") == Probe("right"),
    "containment": lambda: Probe("left") in Probe("right"),
    "identity": lambda: Probe("left") is Probe("right"),
    "subscript": lambda: Probe("container")[Probe("key")],
    "frame": lambda: frame_order(Probe("b"), Probe("a"), Probe("rest"), k=Probe("k")),
    "stolen argument": lambda: drops(Probe("argument")),
    "starred argument": lambda: drops(*[Probe("argument")]),
    "method": lambda: Probe("self").method(Probe("other")),
    "builtin": lambda: slice(Probe("one"), Probe("two")) and None,
    "tuple": lambda: (Probe("one"), Probe("two")) and None,
    "dict": lambda: {1: Probe("one"), 2: Probe("two")} and None,
    "comprehension": lambda: [print("  item") for item in map(Probe, "ab")],
    "defaults": lambda: (lambda a=Probe("default"), *, k=Probe("keyword"): 0)(),
}
for name, case in [*CASES.items()] + [(f.__name__, f) for f in (store_item, store_attribute, loop, managed, handled, kept, suspended, swap)]:
    print(name)
    case()

target = object()
base = sys.getrefcount(target)


def delta(argument=None):
    return sys.getrefcount(target) - base


print(base, delta(), delta(target), delta(argument=target), delta(*[target]), [delta() for _ in [target]], (target, delta())[1])


def cyclic():
    probe = Probe("in a frame's cycle")
    try:
        raise ValueError
    except ValueError as error:
        saved = error


def closure_cycle():
    probe = Probe("in a closure's cycle")

    def inner():
        return inner, probe

    return weakref.ref(inner)


def generator_cycle():
    def body():
        me = yield
        try:
            yield
        finally:
            print("  generator closed")

    generator = body()
    next(generator)
    generator.send(generator)


for make in (cyclic, closure_cycle, generator_cycle):
    made = make()
    print("collect", make.__name__)
    gc.collect()
    print(made and made())
first = Probe("first global")
second = Probe("second global")
print("end")
