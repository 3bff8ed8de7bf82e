import gc

import m

gc.disable()


def show(f, *args, **keywords):
    try:
        print(ascii(f(*args, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


V = m.Vector
a, b = V(3, 4), V(y=2, x=1, unit="m")
print(a, str(b), m.ZERO, m.__version__, V.__doc__, V.dot.__doc__, V(1, 2, flip=[1]))
print(a + a, a * 2, 0.5 * a, -b, abs(a), bool(a), bool(m.ZERO), a < b, a == V(4, 3), a != 3, hash(a) == hash((3, 4)))
for wrong in lambda: a + b, lambda: a + 1, lambda: 1 + a, lambda: a * "x", lambda: a < 1, lambda: a.dot(1), a.dot:
    show(wrong)
show(V)
show(V, 1, 2, "m")
show(V, 1, x=2)
show(V, 1, z=2)
show(V, 1, unit=3)
show(V, 1, 2, 3, 4, 5)
c = a
c += V(1, 1)
print(c is a, a.dot(b), a.pair, a.__reduce__(), a.unit, b.unit)
a.pair = 7, 8
for pair in (1,), (1, "x"), 3:
    show(setattr, a, "pair", pair)
print(a)
show(setattr, a, "y", 1)
show(setattr, V, "z", 1)
show(m.total, a, a, a)
show(m.total, a, b, a)
show(m.total)
