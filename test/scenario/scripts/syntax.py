"""A module's docstring."""
print(__doc__, __name__)
print(1., .5, 1e3, 0x_ff, 0o17, 0b101, 1_000, 2j, 10**30, -2**2, 2**-1, 1 if 0 else 2)
print(1 + 2 * 3 - 4 // 3 % 2, 1 << 3 | 1 & 3 ^ 8, ~5, not 0, -(-3), +4)
print("a" 'b' """c
d""", r"\n\"", b"\x00\xff" rb"\x", "\101\x41\u0041\U00000041", "a\
b", len("\ud83d\udc0d"), len("🐍"))
x, width = 3.14159, 8
print(f"{x:{width}.2f}|{x!r}|{'é'!a}|{x = }|{x=:.1f}|{{}}|{width != 8}|{[1, 2][0]}|{(lambda: 1)()}|{1, 2}")
print(1 < 2 < 3, 1 < 2 > 3, 1 in [1] not in [False], None is not None, 0 or "" or [], 1 and 2 and 3)
print([*"ab", 1, *range(2)], (*[1], 2), {*[1], 2}, {"a": 1, **{"b": 2}, "a": 3}, (), (1,))
print([0, 1, 2, 3][1:], "abcdef"[::-2], "abc"[:-1], ..., [y := 5, y**2])
a, (b, *c), [d] = 1, (2, 3, 4), [5]
*e, f = "xyz"
g = h = [0]
print(a, b, c, d, e, f, g is h); a, b = b, a; print(a, b)
g[0] += 2
h += [1]
print(g)
del g[0], a
count: int = 3
print(count, __annotations__)
print((lambda a, /, b, *, c=3: (a, b, c))(1, b=2))


def bare():
    yield


class Pair:
    def __enter__(self):
        return 1, 2

    def __exit__(self, *failure):
        print("exit", failure)


with Pair() as (b, c), Pair():
    print(b, c, list(bare()))
with (Pair() as one, Pair() as two):
    print(one, two)
for n in range(5):
    if n == 1:
        continue
    elif n == 3:
        break
    print(n)
else:
    print("not reached")
while n:
    n -= 1
else:
    print("done", n)
match = [1]
match[0] = 2
print(match, eval("match[0] + 1"), eval("q * 2", {"q": 4}))
space = {}
exec("def f(): return k\nk = 7", space)
print(space["f"]())
for source in ["a = = 1", "f(a for a in b, 1)", "1 = 2", "def f(a, a): pass", "x = (1,\n2", "return", "break", "'abc",
               "if x:\n  a\n b", "def f():\n  nonlocal q", "f(a=1, a=2)", "def f(a=1, b): pass", "x = 1)", "a ? b"]:
    try:
        exec(source)
    except SyntaxError as error:
        print(type(error).__name__, error.lineno)
