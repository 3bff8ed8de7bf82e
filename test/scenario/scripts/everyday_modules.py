import bisect
import enum
import importlib
import math
import queue
import threading
import traceback
import zlib
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction as F


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


@dataclass(order=True)
class Item:
    rank: int
    tags: list = field(default_factory=list, compare=False)
    name: str = "?"


@dataclass(frozen=True)
class Point:
    x: int
    y: int = 0


item = Item(2)
item.tags.append(item)
print(item, Item(1) < item, item == Item(2), [each.name for each in fields(Item)], replace(Point(1), y=3))
for action in [Item, lambda: hash(item), lambda: hash(Point(1)) == hash((1, 0)), lambda: setattr(Point(1), "x", 2)]:
    attempt(action)


class Level(enum.IntEnum):
    LOW = 1
    HIGH = enum.auto()
    DEFAULT = 1


class Colour(enum.Enum):
    RED = "r"
    GREEN = (0, 1)

    def shout(self):
        return self.name + "!"


print(Level.LOW, repr(Level(2)), list(Level), len(Level), Level.DEFAULT, f"{Level.HIGH:03d}", Level.LOW + 1, Level)
print(Colour("r"), f"{Colour.RED}", Colour["GREEN"].value, Colour.RED.shout(), list(Level.__members__), Colour.RED == "r")
attempt(lambda: Level(7))

print(F(1, 3) + 1, repr(F("-3/6")), F("1.25"), F(0.5), 2 / F(3), F(7, 2) // 1, F(7, 2) % 2, F(2, 3) ** -2, 1.5 * F(1, 2))
print([round(F(n, 2)) for n in range(-3, 6)], round(F(22, 7), 2), int(F(-7, 2)), math.ceil(F(7, 2)), 2 ** F(2), 4 ** F(1, 2))
print(hash(F(1, 2)) == hash(0.5), hash(F(-1, 3)), F(1, 2) == 0.5, F(1, 3) < 1, abs(F(-1, 2)), divmod(F(7, 2), 1))
attempt(lambda: F(3, 2) / 0)
attempt(lambda: F(1) + "a")

jobs, done = queue.Queue(1), queue.PriorityQueue()


def work():
    for job in iter(jobs.get, None):
        done.put(-job)
        jobs.task_done()


worker = threading.Thread(target=work)
worker.start()
for job in range(4):
    jobs.put(job)
jobs.join()
jobs.put(None)
worker.join()
print([done.get_nowait() for _ in range(done.qsize())])
attempt(done.get_nowait)
attempt(lambda: done.get(timeout=0.01))

ordered = [1, 2, 2, 4]
bisect.insort(ordered, 3)
print(ordered, bisect.bisect(ordered, 2), bisect.bisect_left(ordered, 2), zlib.crc32(b"abc"), zlib.adler32(b"abc"))
print(math.nextafter(1, 2), math.nextafter(-1, 0), math.nextafter(0, -1))
print(importlib.import_module("math") is math, importlib.import_module(".abc", "collections").__name__)
try:
    {}["key"]
except KeyError as error:
    print(traceback.format_exc().splitlines()[-1], traceback.format_exception_only(type(error), error))
