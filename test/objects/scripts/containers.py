def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(type(error).__name__, error)


import operator

items = [3, 1, 2]
show(
    lambda: items[5], lambda: items[-1], lambda: items["a"], lambda: items[1 << 70], lambda: items[::-1],
    lambda: items[::0], lambda: items[1.0:], lambda: items + (1,), lambda: (1,) + [2], lambda: items * 2,
    lambda: 2 * (1, 2), lambda: items * -1, lambda: items * 1.5, lambda: items * (1 << 70), lambda: items.index(9),
    lambda: (1, 2).index(9), lambda: items.index(2, -1), lambda: items.index(3, 1), lambda: items.count(1),
    lambda: [].pop(), lambda: items.pop(7), lambda: items.remove(8), lambda: items.append(), lambda: items.append(1, 2),
    lambda: items.append(x=1), lambda: items.insert(1), lambda: items.pop(1, 2), lambda: items.clear(1),
    lambda: items.sort(1), lambda: items.sort(cmp=1), lambda: list(1), lambda: list(1, 2), lambda: list(x=1),
    lambda: tuple("ab"), lambda: tuple(1, 2), lambda: (1,), lambda: (), lambda: hash(items), lambda: hash((1, 2.5, (3,))),
    lambda: hash(()), lambda: hash(([],)), lambda: [1, 2] < [1, 3], lambda: [1] < ["a"], lambda: (1, 2) >= (1,),
    lambda: [1] == (1,), lambda: [1] < (1,), lambda: list(reversed(items)), lambda: (1, 2)[2], lambda: (1, 2)[None],
    lambda: operator.setitem((1,), 0, 1), lambda: operator.delitem((1,), 0), lambda: operator.setitem(items, 9, 1),
    lambda: operator.setitem(items, slice(None, None, 2), [1]),
    lambda: operator.length_hint(iter(items)), lambda: type(iter(items)), lambda: type(iter(())), lambda: type(reversed([])),
    lambda: sorted([(1, "b"), (0, "z"), (1, "a")], key=lambda pair: pair[0], reverse=True),
    lambda: sorted([i * 37 % 101 for i in range(101)]) == list(range(101)), lambda: sorted([1, "a"]),
)
digits = list(range(10))
digits[2:5] = "ab"
del digits[::3]
digits[::-2] = [7, 8, 9]
digits[9:1] = [0]
digits += digits
digits *= 2
digits.insert(-100, "first")
digits.extend(iter([1]))
digits.reverse()
print(digits)
digits[:] = [digits]
print(digits, (digits,))
nan = float("nan")
print(nan in [nan], [nan] == [nan], nan == nan)

table = {"a": 1, 2: "b", (1, 2): None}
show(
    lambda: table, lambda: table[2.0], lambda: table["x"], lambda: table[(9, 9)], lambda: table[[]], lambda: table.get(),
    lambda: table.get(5, 6), lambda: table.pop(5), lambda: table.pop(5, None), lambda: {}.popitem(),
    lambda: table.setdefault("z", []), lambda: table.popitem(), lambda: dict(1), lambda: dict([1]), lambda: dict([(1, 2, 3)]),
    lambda: dict(["ab"], c=1), lambda: dict({}, {}), lambda: dict.fromkeys("ab", 0), lambda: table.keys(),
    lambda: table.values(), lambda: table.items(), lambda: list(reversed(table)), lambda: list(reversed(table.items())),
    lambda: ("a", 1) in table.items(), lambda: table.keys() == {"a", 2, (1, 2)}, lambda: table.keys() & {2, 3},
    lambda: {2, 3} - table.keys(), lambda: table.keys() > {2}, lambda: table.keys().isdisjoint([7]), lambda: table | {2: 0},
    lambda: table | [], lambda: table == dict(table), lambda: {1: 1} < {1: 2}, lambda: {True: 1, 1: 2, 1.0: 3},
    lambda: hash(table), lambda: hash(table.keys()), lambda: type(iter(table)), lambda: type(iter(table.items())),
    lambda: [table.update({len(table) + 10: key}) for key in table], lambda: len(table.values()), lambda: {}.keys()[0],
)
table = {}
table["self"] = table
print(table, table.values())


class Defaults(dict):
    def __missing__(self, key):
        return key * 2


class Shouting(str):
    def __hash__(self):
        return hash(self.lower())

    def __eq__(self, other):
        return self.lower() == other.lower()


class Pair(tuple):
    def __new__(cls, a, b):
        return super().__new__(cls, (a, b))


class Stack(list):
    def __getitem__(self, index):
        return "overridden"


pair = Pair(1, 2)
pair.note = "kept"
print(Defaults(a=1)["zz"], Defaults().get("zz"), {"key": 1}[Shouting("KEY")], {Shouting("KEY"): 2}["key"])
print(pair, pair.note, pair[:], type(pair + pair), Stack([1])[0], list(Stack([1])), Stack([1]) + [2], Stack([1]) * 2)
queue = {i: i for i in range(100)}
for i in range(95):
    del queue[i]
    queue[-i] = i
print(len(queue), list(queue)[:7])
show(
    lambda: slice(1), lambda: slice(), lambda: slice(1, 2, 3).step, lambda: slice(None, None, -1).indices(4),
    lambda: slice(-9, 9).indices(3), lambda: slice(1).indices(-1), lambda: slice(1, 2) == slice(1, 2),
    lambda: list(iter([1, 2, 3, 4].pop, 2)),
)
