import binascii
import collections
import copy
import heapq
import os
import pickle
import random

Pair = collections.namedtuple("Pair", "left right")


class Plain:
    pass


class Slotted:
    __slots__ = ("first", "__second", "unset")

    def __init__(self):
        self.first = self.__second = 1


class Stack(list):
    pass


class Table(dict):
    pass


class Named(int):
    def __new__(cls, *, value):
        return super().__new__(cls, value)

    def __getnewargs_ex__(self):
        return (), {"value": int(self)}


plain = Plain()
plain.me = plain
knot = ([],)
knot[0].append(knot)
VALUES = [None, True, 255, 256, -1, 2**31, -(2**63), 1.5, 2j, "é", b"b", bytearray(b"a"), (), (1,), (1, 2, 3, 4), knot]
VALUES += [[1], [1, 2], {1: 2}, {1: 2, 3: 4}, {1}, frozenset([1]), len, Plain, Stack([1]), Table(a=1), Named(value=3)]
for value in VALUES + [Pair(1, 2), KeyError(1), range(3)]:
    data = pickle.dumps(value, 4)
    print(data.hex(), pickle.loads(data), pickle.loads(pickle.dumps(value, 5)), copy.deepcopy(value))
for value in "x" * 70000, [2**3000, b"y" * 300]:
    print(len(pickle.dumps(value)), pickle.loads(pickle.dumps(value)) == value)
again = pickle.loads(pickle.dumps(plain))
print(again.me is again, copy.copy(plain).me is plain, Slotted().__reduce_ex__(2)[2], copy.copy(Slotted()).first)


def show(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


show(lambda: pickle.dumps(x for x in ()))
show(lambda: pickle.loads(b""))
show(lambda: pickle.loads(pickle.dumps("text")[:-3]))
show(lambda: (binascii.hexlify(b"\1\xff"), binascii.unhexlify("01fF"), binascii.crc32(b"123456789")))
show(lambda: binascii.unhexlify(b"0"))
show(lambda: binascii.unhexlify("0g"))
show(lambda: (os.fspath("a"), len(os.urandom(5))))
show(lambda: os.fspath(1))

for seed in 0, 42, 2**70:
    random.seed(seed)
    cards = list(range(9))
    random.shuffle(cards)
    print(random.random(), random.getrandbits(70), random.randrange(3, 99, 7), random.randint(-5, 5), cards)
    print(random.choice("abc"), random.sample(cards, 4), random.sample(range(999), 6), random.choices("ab", k=3))
print(random.Random(1).randbytes(2600)[-5:], random.Random(2).uniform(1, 2))
heapq.heapify(cards)
heapq.heappush(cards, 3)
print(cards, heapq.heappop(cards), heapq.heappushpop(cards, 5), heapq.heapreplace(cards, 7), heapq.nlargest(2, cards))
