import gc

import m

gc.disable()


def show(f, *args, **keywords):
    try:
        print(ascii(f(*args, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


a, b, c = m.Node("apple", (1, 2.5)), m.Node("berry"), m.Node("cherry", [3, 4])
print(a.link(c), a.link(b) is c, b.link(c), len(a), len(c), a.names(), a.width, a.height, c.name)
print(a.find("ch") is c, a.find("z"), a.find("z", fallback=3), a.find("z", other=3))
show(a.find)
show(a.find, 3)
show(a.link, 3)
for args in ("x", 3), ("x", (1,)), ("x", (1, "y")), (3,):
    show(m.Node, *args)
show(m.Node, name="x")
c.link(a)
print(len(a), b.names())
del a, b, c
gc.collect()
