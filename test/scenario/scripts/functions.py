def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


def full(a, b=2, /, c=3, *rest, d, e=5, **more):
    "Takes everything."
    return a, b, c, rest, d, e, more


def plain(a, b, c):
    pass


def optional(a, b=1, *, k=2):
    pass


for action in [
    lambda: full(1, d=4),
    lambda: full(1, 2, 3, 4, 5, d=6, a=7, z=8),
    lambda: full(*[1, 2], *"ab", **{"d": 1}, e=2),
    lambda: full(d=1),
    lambda: full(1),
    lambda: plain(),
    lambda: plain(1),
    lambda: plain(1, 2, 3, 4),
    lambda: plain(1, 2, 3, a=1),
    lambda: plain(1, 2, 3, z=1),
    lambda: optional(1, 2, 3),
    lambda: optional(1, 2, 3, k=1),
    lambda: (lambda: 0)(1),
    lambda: (lambda a, /: 0)(a=1),
    lambda: plain(*1),
    lambda: plain(**1),
    lambda: plain(a=1, **{"a": 2}),
    lambda: plain(**{1: 2}),
    lambda: [*1],
    lambda: {**1},
    lambda: undefined,
    lambda: 1(),
]:
    attempt(action)
print(full.__name__, full.__doc__, full.__defaults__, full.__kwdefaults__, full.__module__, full.__code__.co_argcount)


def counter():
    count = 0

    def step(by: int = 1) -> int:
        nonlocal count
        count += by
        return count

    return step


step = counter()
print(step(), step(2), step.__qualname__, step.__closure__[0].cell_contents, step.__annotations__)
print([f() for f in [lambda: n for n in range(3)]], [f() for f in [lambda n=n: n for n in range(3)]])
print([(a, b) for a in range(3) if a for b in range(a)], {a: a * a for a in (1, 2)}, {a % 2 for a in range(4)})


def unbound():
    print(late)
    late = 1


def unbound_free():
    def inner():
        return late

    inner()
    late = 1


def set_global():
    global made
    made = [last := n for n in range(3)], last
    return sorted(locals())


for action in (unbound, unbound_free, set_global, lambda: made):
    attempt(action)


def unpack(value):
    a, b = value
    c, *d, e, f = value


for value in (1, [1], "abc", (1, 2), iter([1, 2, 3])):
    attempt(lambda: unpack(value))


def tag(label):
    print("make", label)

    def decorate(function):
        print("apply", label)
        return lambda: label + function()

    return decorate


@tag("a")
@tag("b")
def tagged():
    return "c"


def endless(depth):
    return endless(depth + 1)


def deep(depth):
    return depth and 1 + deep(depth - 1)


print(tagged(), deep(900))
attempt(lambda: endless(0))
