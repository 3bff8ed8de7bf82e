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


s = m.Stack()
for name in "abcde":
    s.push(Noisy(name))
print(list(s), s.pop(), s.pop())
s.pop()
s.push(Noisy("f"))
show(s.__getitem__, 7)
del s
s = m.Stack()
show(s.pop)
s.push(s)
s.push(Noisy("in a cycle"))
del s
gc.collect()
print("done")
