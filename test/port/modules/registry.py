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


r = m.Registry(name="main", on_close=print)
r["a"], r["b"] = Noisy("a"), Noisy("b")
r["a"] = Noisy("new a")
print(list(r), "a" in r, "z" in r, r["b"], r(1, x=2))
del r["b"]
show(r.__getitem__, "b")
show(r.__delitem__, "b")
show(r.__setitem__, [], 1)
show(hash, r)
show(type(iter(r)))
r["c"] = 3
show(r)
cursor = iter(r)
del r
print(next(cursor), iter(cursor) is cursor, list(cursor), list(cursor))
with m.Registry() as r:
    r[1] = Noisy("inside")
    print("leaving")
print(r.reset())
show(m.Registry, 3)
show(m.Registry, "a", name="b")
try:
    [m.Registry("while unwinding", print), {}["missing"]]
except KeyError as error:
    print(error)
r["self"] = r
r["other"] = Noisy("in a cycle")
del r
gc.collect()
print("done")
