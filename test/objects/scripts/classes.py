def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(type(error).__name__, error)


class Plain:
    """Text."""

    shared = 1

    def method(self):
        return "method"

    @classmethod
    def make(cls):
        return cls.__name__

    @staticmethod
    def helper(x):
        return x

    @property
    def size(self):
        "The size."
        return 3


class Slotted:
    __slots__ = ("b", "a", "__hidden")


class Left(Plain):
    def method(self):
        return "left " + super().method()


class Right(Plain):
    def method(self):
        return "right " + super().method()

    @classmethod
    def make(cls):
        return super().make() + "!"


class Both(Left, Right):
    pass


def names(cls):
    return [name for name in cls.__dict__ if name not in ("__firstlineno__", "__static_attributes__")]


plain, slotted = Plain(), Slotted()
show(
    lambda: Both.__mro__, lambda: Both().method(), lambda: Both.make(), lambda: plain.helper(2), lambda: Plain.__doc__,
    lambda: Left.__doc__, lambda: names(Plain), lambda: names(Slotted), lambda: Plain.__subclasses__(),
    lambda: Both.__bases__, lambda: Both.__base__, lambda: plain.missing, lambda: Plain.missing, lambda: delattr(plain, "x"),
    lambda: delattr(Plain, "x"), lambda: setattr(plain, "size", 1), lambda: delattr(plain, "size"), lambda: Plain.size.__doc__,
    lambda: slotted.a, lambda: setattr(slotted, "c", 1), lambda: delattr(slotted, "a"), lambda: slotted.__dict__,
    lambda: Slotted.a, lambda: Slotted.a.__get__(1), lambda: Plain(1), lambda: object(1), lambda: object().x,
    lambda: setattr(object(), "x", 1), lambda: setattr(int, "x", 1), lambda: setattr([], "append", 1),
    lambda: (Plain.__basicsize__, Plain.__dictoffset__, Plain.__weakrefoffset__, Slotted.__basicsize__),
    lambda: [(t.__basicsize__, t.__itemsize__) for t in (object, type, int, float, str, bytes, tuple, list, dict, Exception, OSError)],
    lambda: [type("T", (t,), {}).__basicsize__ for t in (type, int, float, str, tuple, list, dict, Exception)],
    lambda: plain.method == plain.method, lambda: plain.method.__func__ is Plain.method, lambda: plain.method.__name__,
    lambda: type("A", (Plain, Left), {}), lambda: type("A", (Plain, Plain), {}), lambda: type("A", (int, str), {}),
    lambda: type("A", (bool,), {}), lambda: type("A", (1,), {}), lambda: type("A", [], {}), lambda: type(), lambda: type(1, 2),
    lambda: type("A", (), {"__slots__": ["x"], "x": 1}), lambda: type("A", (int,), {"__slots__": ["x"]}),
    lambda: type("A", (), {"__slots__": ["1"]}), lambda: type("A", (Plain,), {"__slots__": ["__dict__"]}),
    lambda: type("A", (), {}, flag=1), lambda: object.__new__(list), lambda: list.__new__(dict), lambda: list.__new__(),
    lambda: list.append, lambda: list.__len__, lambda: list.append(1, 2), lambda: list.append(), lambda: list.__len__(1),
    lambda: [].__len__(1), lambda: [].__setitem__(1), lambda: dict.__dict__["fromkeys"], lambda: type([].append), lambda: type([].__len__),
    lambda: [].append.__qualname__, lambda: len, lambda: type.__dict__["__name__"], lambda: list.__hash__, lambda: type(None)(),
    lambda: (None, NotImplemented, ...), lambda: isinstance(1, 1), lambda: issubclass(1, int), lambda: issubclass(bool, (str, (int,))),
    lambda: super(Left, 1), lambda: super(1, 1), lambda: super(Left, Both()), lambda: super(Left, Both).method is Right.method,
    lambda: format(plain, "x"), lambda: [name for name in dir(plain) if name[0] != "_"], lambda: type(Plain.__dict__),
    lambda: setattr(plain, "__class__", Slotted), lambda: setattr(plain, "__class__", int), lambda: setattr(plain, "__dict__", 1),
    lambda: plain[0], lambda: Plain[0], lambda: len(plain), lambda: iter(plain), lambda: 1 in plain, lambda: plain(), lambda: -plain,
    lambda: plain + 1, lambda: plain ** 2, lambda: divmod(plain, 1), lambda: plain < plain, lambda: next(plain), lambda: [0][plain],
)
plain.__class__ = Left
plain.__dict__ = {"x": 1}
Left.__name__ = "Renamed"
print(plain.method(), plain.x, type(plain), Left.__qualname__)
Plain.__len__ = lambda self: 0
print(len(Both()), bool(Both()))
del Plain.__len__
print(bool(Both()))


class Number:
    def __init__(self, value):
        self.value = value

    def __add__(self, other):
        return ("add", type(other).__name__) if not isinstance(other, str) else NotImplemented

    def __radd__(self, other):
        return "radd"

    def __imul__(self, other):
        return "imul"

    def __pow__(self, other, modulus=None):
        return "pow", modulus

    def __index__(self):
        return self.value

    def __len__(self):
        return self.value

    def __bool__(self):
        return self.value

    def __hash__(self):
        return self.value

    def __repr__(self):
        return self.value

    def __lt__(self, other):
        return "lt"

    def __getitem__(self, index):
        return [10, 20][index]

    def __getattr__(self, name):
        return name.upper()


class Derived(Number):
    def __radd__(self, other):
        return "derived radd"

    def __gt__(self, other):
        return "derived gt"

    def __eq__(self, other):
        return True


class Returns:
    def __init__(self):
        return 1


n = Number(1)
scaled = Number(1)
scaled *= 2
show(
    lambda: n + 1, lambda: 1 + n, lambda: n + "a", lambda: n + Derived(1), lambda: n < Derived(1), lambda: 1 > n, lambda: scaled,
    lambda: pow(n, 2, 3), lambda: n ** 2, lambda: [1] * Number(2), lambda: "ab"[Number("x")], lambda: len(Number(-1)),
    lambda: len(Number(1 << 70)), lambda: len(Number("x")), lambda: bool(n), lambda: hash(Number(-1)), lambda: hash(Number(1 << 70)),
    lambda: hash(Number("x")), lambda: hash(Derived(1)), lambda: Derived(1) != 2, lambda: repr(n), lambda: str(n), lambda: 20 in n,
    lambda: [x for x in n], lambda: n.other, Returns,
)


class Meta(type):
    def __new__(meta, name, bases, namespace, **options):
        print("new", name, options)
        return super().__new__(meta, name, bases, namespace, **options)

    def __call__(cls, *args):
        return "called", super().__call__().__class__.__name__

    def __instancecheck__(cls, instance):
        return instance == 7

    @property
    def hidden(cls):
        return "from the metaclass"


class Named:
    def __set_name__(self, owner, name):
        print("named", owner.__name__, name)

    def __get__(self, instance, owner):
        return instance is None, owner.__name__


class Base(metaclass=Meta):
    hidden = "from the class"
    field = Named()

    def __init_subclass__(cls, colour=None):
        print("subclass", cls.__name__, colour)

    def __class_getitem__(cls, key):
        return key


class Child(Base, colour="red"):
    pass


show(
    lambda: Child(), lambda: Child.hidden, lambda: Child.field, lambda: isinstance(7, Child), lambda: Child[3], lambda: type(Child),
    lambda: type("A", (Base, type("M", (type,), {})("B", (), {})), {}),
)
