def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(type(error).__name__, error)


show(
    lambda: ValueError(), lambda: ValueError(1), lambda: ValueError(1, "a"), lambda: str(ValueError(1, "a")), lambda: str(KeyError("k")),
    lambda: ValueError(x=1), lambda: StopIteration(3).value, lambda: StopIteration().value, lambda: SystemExit(1, 2).code,
    lambda: OSError(2, "gone"), lambda: str(OSError(2, "gone", "f")), lambda: OSError(2, "gone", "f").args,
    lambda: str(OSError(1, "no", "a", None, "b")), lambda: OSError("text").errno, lambda: str(OSError("text")),
    lambda: ImportError("m", name="n").name, lambda: ImportError("m").msg, lambda: ImportError(other=1),
    lambda: str(SyntaxError("bad", ("dir/f.py", 3, 1, "x"))), lambda: SyntaxError("bad").lineno,
    lambda: str(UnicodeEncodeError("ascii", "aé", 1, 2, "why")), lambda: str(UnicodeDecodeError("utf-8", b"\xff\xfe", 0, 2, "why")),
    lambda: UnicodeDecodeError("x"), lambda: ModuleNotFoundError.__mro__, lambda: BrokenPipeError.__mro__,
    lambda: setattr(ValueError(), "__cause__", 1), lambda: setattr(ValueError(), "__traceback__", 1),
    lambda: ValueError(1).__reduce__(), lambda: type("Both", (KeyError, ValueError), {})("k").args,
    lambda: type("Both", (OSError, SyntaxError), {}),
)


class Custom(Exception):
    def __init__(self, code):
        self.code = code


error = Custom(5)
error.args = [1, 2]
print(Custom(4), error, error.__dict__)
try:
    try:
        {}["k"]
    except KeyError:
        [][0]
except IndexError as caught:
    print(repr(caught.__context__), caught.__cause__, caught.__suppress_context__)
try:
    try:
        1 / 0
    except ZeroDivisionError as first:
        raise Custom(1) from first
except Custom as caught:
    print(type(caught.__cause__), caught.__suppress_context__)
left, right = [], []
left.append(left)
right.append(right)
try:
    left == right
except RecursionError as caught:
    print(type(caught))
deep = []
for _ in range(5000):
    deep = [deep]
del deep
