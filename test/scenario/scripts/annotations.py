import collections.abc, dataclasses, inspect, typing
from typing import *

def show(probe):
    try:
        print(repr(probe()))
    except Exception as error:
        print(type(error).__name__, error)

show(lambda: (list[int], dict[str, list[int]], tuple[int, ...], type[int], list[int]([1]), set[()], collections.abc.Mapping[str, int]))
show(lambda: (int | None, None | int | str | int, list[int] | None, int | int, (int | str) == (str | int), (int | str).__args__))
show(lambda: (isinstance(1, int | str), isinstance(None, int | None), issubclass(bool, str | int), isinstance(1.0, int | str)))
show(lambda: isinstance([], list[int]))
show(lambda: int | 3)
T = TypeVar("T")

class Box(Generic[T]):
    item: T
    def __init__(self, item: T) -> None:
        self.item = item

class IntBox(Box[int]):
    size: "int" = 0

show(lambda: (Box[int], Box[int](3).item, IntBox.__mro__, get_type_hints(IntBox), Box.__annotations__, type("E", (), {}).__annotations__))
show(lambda: (Optional[int], Union[int, str, None], List[Dict[str, Any]], Callable[[int], str], Tuple[int, ...], Literal["a", 1], Optional["Box"]))
show(lambda: (get_origin(List[int]), get_args(Dict[str, int]), get_origin(int | str), get_args(list[int]), get_origin(int), Union[int, str] == Union[str, int]))
show(lambda: (isinstance([], List), isinstance(1, Union[int, str]), isinstance({}, Mapping), isinstance(1, SupportsIndex), isinstance(1.0, SupportsIndex)))
show(lambda: isinstance([], List[int]))

@runtime_checkable
class Closer(Protocol):
    def close(self) -> None: ...

class Door:
    def close(self): pass

show(lambda: (isinstance(Door(), Closer), isinstance(1, Closer), issubclass(Door, Closer)))

class Movie(TypedDict, total=False):
    name: str

show(lambda: (Movie(name="x"), NewType("Id", int)(3), cast(int, "a"), Annotated[int, "unit"]))

def shaped(a: list[int], b: "x" = 1, /, c=2, *rest: int | None, d, e: Optional[int] = None, **more) -> dict[str, int]:
    """First.

    Second.
    """

show(lambda: shaped.__annotations__)
show(lambda: (inspect.signature(shaped), inspect.getdoc(shaped), shaped.__code__.co_flags))
show(lambda: [(p.name, p.kind, str(p.kind), p.default) for p in inspect.signature(shaped).parameters.values()])
show(lambda: (inspect.signature(Box), inspect.signature(Door().close), inspect.signature(Door), inspect.signature(lambda *, k: 0)))
show(lambda: inspect.signature(shaped).bind(1, 2, 3, 4, d=5, z=6))
show(lambda: inspect.signature(shaped).bind(1))
show(lambda: inspect.signature(3))
show(lambda: ([name for name, _ in inspect.getmembers(Door, inspect.isfunction)], inspect.ismethoddescriptor(str.join), inspect.isdatadescriptor(property())))

@dataclasses.dataclass(slots=True, frozen=True, order=True)
class Point:
    x: int
    tags: list[str] = dataclasses.field(default_factory=list, hash=False, metadata={"a": 1})
    scale: dataclasses.InitVar[int] = 1
    count: ClassVar[int] = 0
    _: dataclasses.KW_ONLY
    y: float = 0.5
    def __post_init__(self, scale):
        object.__setattr__(self, "x", self.x * scale)

point = Point(2, ["t"], 3, y=1.5)
show(lambda: (point, Point.__slots__, Point.__match_args__, dataclasses.asdict(point), dataclasses.astuple(point), hash(point) == hash((6, 1.5))))
show(lambda: (dataclasses.fields(point)[1].metadata["a"], point < Point(7), __import__("copy").deepcopy(point)))
show(lambda: dataclasses.make_dataclass("Pair", ["a", ("b", int, 2)])(1))
P = ParamSpec("P")
show(lambda: (Callable[P, T], P.args is not None))
