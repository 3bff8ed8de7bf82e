import gc

from ring import Link


class Cargo:
    def __del__(self):
        print("the cargo is gone")


a, b = Link(), Link()
a.join(b)
b.join((a, Cargo()))
print("a ring:", a.next.next[0] is a)

del a, b
print("no name is left")
gc.collect()
print("collected")
