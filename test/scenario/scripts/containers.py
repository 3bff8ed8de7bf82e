import array, collections, collections.abc as abc, copy, enum, functools, heapq, itertools, operator, pickle, sys, types, weakref

def show(probe):
    try:
        print(repr(probe()))
    except Exception as error:
        print(type(error).__name__, error)

class Color(enum.Flag):
    RED = enum.auto()
    GREEN = enum.auto()
    BLUE = enum.auto()
    WARM = RED | GREEN

class Mode(enum.IntFlag):
    READ = 4
    WRITE = 2

show(lambda: (list(Color), Color.RED | Color.BLUE, Color(3), Color(0), ~Color.RED, str(Color(5)), Color.RED in Color.WARM, list(Color.WARM), Color))
show(lambda: (Mode.READ | Mode.WRITE, Mode.READ | 1, 2 & Mode.WRITE, str(Mode(6)), Mode(0), Mode.READ + 1, f"{Mode.READ}", ~Mode.READ))

class Word(enum.StrEnum):
    HELLO = enum.auto()

class Planet(enum.Enum):
    def __new__(cls, number, label):
        member = object.__new__(cls)
        member._value_, member.label = number, label
        return member
    EARTH = 3, "home"

show(lambda: (Word.HELLO, str(Word.HELLO), Word("hello") == "hello", Planet(3), Planet.EARTH.label, list(enum.Enum("Made", "A B")), enum.IntEnum("N", {"X": 5}).X))
show(lambda: enum.unique(enum.Enum("Twice", [("A", 1), ("B", 1)])))
show(lambda: (pickle.loads(pickle.dumps(Mode.READ)), copy.deepcopy(Word.HELLO)))
queue = collections.deque([1, 2, 3], 5)
show(lambda: (queue.insert(1, 9), queue.remove(2), queue, queue.index(3), list(reversed(queue)), queue + queue, 9 in queue, isinstance(queue, abc.MutableSequence)))
show(lambda: [queue.append(0) for _ in queue])
chain = collections.ChainMap({"a": 1}, {"a": 2, "b": 3})
show(lambda: (chain, dict(chain), len(chain), chain.new_child({"c": 0}).parents, chain.keys()))

class Counting(collections.UserDict):
    def __missing__(self, key):
        return 0

show(lambda: (Counting(a=1), Counting()["x"], Counting(a=1) == {"a": 1}, list(Counting(a=1).items()), collections.UserList([2, 1]) + [3], collections.UserList("ab") == ["a", "b"]))

class Row(abc.MutableSequence):
    def __init__(self): self.items = []
    def __len__(self): return len(self.items)
    def __getitem__(self, at): return self.items[at]
    def __setitem__(self, at, value): self.items[at] = value
    def __delitem__(self, at): del self.items[at]
    def insert(self, at, value): self.items.insert(at, value)

row = Row()
show(lambda: (row.extend("abcd"), row.reverse(), row.remove("c"), row.pop(), row.index("b"), row.items))

class Bag(abc.MutableSet):
    def __init__(self, items=()): self.items = dict.fromkeys(items)
    def __len__(self): return len(self.items)
    def __iter__(self): return iter(self.items)
    def __contains__(self, item): return item in self.items
    def add(self, item): self.items[item] = None
    def discard(self, item): self.items.pop(item, None)

show(lambda: ([sorted(bag) for bag in (Bag("ab") | "c", Bag("ab") & {"b"}, Bag("ab") - "a", Bag("ab") ^ Bag("bc"), operator.ixor(Bag("ab"), "bc"))], Bag("a") < {"a", "b"}))
show(lambda: abc.MutableMapping())
show(lambda: (isinstance({}.keys(), abc.KeysView), isinstance((x for x in ()), abc.Generator), isinstance(array.array("b"), abc.Sequence)))
numbers = array.array("h", [1, 2, 3, 4])
show(lambda: (numbers.pop(), numbers.insert(0, 7), numbers.reverse(), numbers.remove(2), numbers.count(7), numbers.index(1), numbers.byteswap(), numbers))
show(lambda: numbers.index(5))
show(lambda: (operator.setitem(numbers, slice(0, 2), array.array("h", [5])), operator.delitem(numbers, -1), numbers, copy.copy(numbers)))
show(lambda: [sys.getsizeof(x) for x in ([], [1, 2, 3], [n for n in range(20)], list(range(10)), {}, {1: 2}, {"a": 1}, dict.fromkeys(range(50)))])
show(lambda: [sys.getsizeof(x) for x in (set(), set(range(20)), "abc", "é", "€", "\N{SNAKE}", bytearray(b"abc"), 0, 2**70)])

@functools.singledispatch
def kind(value): return "other"

@kind.register
def _(value: int): return "int"

show(lambda: kind.register(abc.Sequence, lambda value: "sequence")  and None)
show(lambda: (kind(True), kind([]), kind(1.0), functools.partial(functools.partial(pow, 2), 3).args))
show(lambda: (itertools.count(2), itertools.repeat(1, 2), operator.length_hint(itertools.repeat(0, 4)), list(heapq.merge([1, 4], [2, 3]))))

class Plain:
    def method(self): return "called"

plain = Plain()
weak = weakref.WeakMethod(plain.method)
show(lambda: weak()())
del plain
show(lambda: weak())

class Slotted:
    __slots__ = ("a",)

class Items(list):
    pass

plain, slotted = Plain(), Slotted()
plain.x = slotted.a = [1]
show(lambda: (plain.__getstate__(), slotted.__getstate__(), Plain().__getstate__(), plain.__reduce__()[1:]))
loop = []
show(lambda: loop.append((loop,)))
values = [None, True, 7, -7, 2**40, 1.5, "é\n", b"\xff", b"", (), (1, 2), [1, 2], {"a": 1}, {1}, frozenset(), bytearray(b"ab"), range(2), int, KeyError(1), plain, Items([1]), ..., type(None), 1j, loop]
for protocol in 0, 1, 2, 5:
    data = pickle.dumps(values, protocol)
    print(data, [each for each in pickle.loads(data) if not isinstance(each, Plain)])
show(lambda: pickle.dumps(slotted, 1))
show(lambda: [pickle.loads(pickle.dumps(x)) for x in (queue, collections.OrderedDict(a=1), collections.Counter("aab"), collections.defaultdict(list, a=[]), numbers, types.SimpleNamespace(a=1), functools.partial(pow, 2))])
show(lambda: pickle.loads(b"?"))
show(lambda: pickle.dumps(__import__("threading").Lock()))
members = {1}
show(lambda: (weakref.ref(members)() is members, weakref.ref(frozenset([1]))(), list(reversed(weakref.proxy(queue))), repr(weakref.ref(Plain)).endswith("(Plain)>")))
show(lambda: (isinstance(Plain(), abc.Sized), abc.Sized.register(Plain), isinstance(Plain(), abc.Sized)))
