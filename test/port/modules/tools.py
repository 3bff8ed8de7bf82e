import gc

import m

gc.disable()


def show(f, *args, **keywords):
    try:
        print(ascii(f(*args, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


class Noisy:
    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return self.name

    def __call__(self, *args, **keywords):
        return self.name, args, keywords

    def __del__(self):
        print("released", self.name)


print(m.LIMIT, m.ToolError.__doc__)
show(m.fire)
m.set_hook(Noisy("first"))
show(m.fire, 1, 2, x=3)
m.set_hook(Noisy("second"))
m.set_hook(None)
show(m.fire)
for source in {"a": 1, "b": None, "c": 1, "d": 2}, {"a": []}, {}, []:
    show(m.invert, source)
show(m.best, [1, 3, 2])
show(m.best, (Noisy(name) for name in ("bb", "a", "ccc")), key=lambda each: len(each.name))
show(m.best, [1, "x"])
show(m.best, [1], len)
show(m.best, [])
show(m.best, [], default=Noisy("default"))
show(m.best, 3)
show(m.best, [], items=[])
show(m.best, [], colour=1)
show(m.best, (1 // each for each in (1, 0)))
show(m.chunks, "abcde")
show(m.chunks, [1, 2, 3], True)
show(m.chunks, 3)
show(m.chunks, [], 1.5)
for source in [Noisy("head"), 2], [1], [], (1,):
    try:
        print(ascii(m.describe(source)))
    except Exception as error:
        print(type(error).__name__)
for args in ("hé",), (b"x", 2), ("x", 2, None), ("x", 2, "?", []), ("x", 9), (3,), ("x", 1, 2), ("x", 1, "a\0"), ():
    show(m.shout, *args)
for args in (b"abc", 1), (b"", 1), (b"a\0", 1), ("a", 1), (bytearray(b"a"), 1):
    show(m.mask, *args)
show(m.kind)
show(m.kind, 1)
show(m.kind, 1, 2, 3)
print(m.squares(4), m.squares(4) is m.squares(4), m.squares(0))
show(m.squares, -1)
show(m.squares, "x")
