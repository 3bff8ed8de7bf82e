import collections
import collections.abc
import dataclasses
import enum


class Colour(enum.Enum):
    RED = 1


@dataclasses.dataclass
class Point:
    x: int
    y: int


class Lazy(collections.abc.Sequence):
    def __len__(self):
        return 9

    def __getitem__(self, at):
        print("item", at)
        return at


def describe(value):
    match value:
        case None | True:
            return "singleton"
        case 0 | -1 | 1 + 2j | "a" | b"b" as literal:
            return "literal", literal
        case Colour.RED:
            return "red"
        case int(n) if n > 5:
            return "large", n
        case Point(0, y=y) | Point(y, 0):
            return "axis", y
        case []:
            return "empty"
        case [0, *_, 8 as last]:
            return "ends", last
        case (a, [b, *rest], c):
            return "nested", a, b, rest, c
        case first, *others:
            return "sequence", first, others
        case {"k": [x, y], 2: str(), **rest}:
            return "mapping", x, y, rest
        case {}:
            return "any mapping"
        case _:
            return "other"


for value in [None, True, 1, -1, 1 + 2j, "a", "abc", b"b", Colour.RED, 7, Point(0, 3), Point(4, 0), Point(1, 1), (), Lazy()]:
    print(describe(value))
for value in [[1, (2, 3, 4), 5], [1, 2, 3], range(2), collections.deque([4]), {"k": (1, 2), 2: "", 3: 4}, {"k": 1, 2: 2}, {1}]:
    print(describe(value))


class Loud:
    def __del__(self):
        print("dies")


match Loud(), 1:
    case unbound, 2:
        pass
    case _, one if not print("guard"):
        print("body", one, "unbound" in globals())

for cls in (Loud, Point, len):
    try:
        match Point(1, 2) if cls is Point else Loud():
            case cls(1, x=2):
                pass
    except TypeError as error:
        print(error)

for cases in ["a: pass\n case 1", "[a, a]", "[a] | [b]", "[*a, *b]", "_ | 1", "A(x=1, 2)"]:
    try:
        exec(f"match 1:\n case {cases}: pass")
    except SyntaxError as error:
        print(error.msg)
