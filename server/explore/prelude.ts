/** What every generated scenario starts with, after its imports. */
export const PRELUDE = `
class Thing:
    def __repr__(self):
        return "thing"

    def __call__(self, *args, **keywords):
        return Thing()


def callback(*args, **keywords):
    pass


def samples(*others):
    """Fresh values for an argument of unknown type."""
    return [Thing(), 2, 1.5, "text", b"bytes", [Thing(), Thing(), Thing()], (1, 2), {"key": Thing()}, callback, None, *others]


def show(value):
    if value is callback:
        return "callback"
    try:
        text = repr(value)
    except Exception:
        text = " at 0x"
    return f"<{type(value).__name__}>" if " at 0x" in text else text if len(text) <= 60 else text[:57] + "..."


def attempt(name, function, *args):
    """Prints a call with its result or its exception, and returns the result or None."""
    call = f"{name}({', '.join([show(each) for each in args])})"
    try:
        result = function(*args)
    except Exception as error:
        print(f"{call} raised {type(error).__name__}: {error}")
        return None
    print(f"{call} -> {show(result)}")
    return result


def call(owner, name, *args):
    return attempt(f"  {name}", lambda *args: getattr(owner, name)(*args), *args)


def create(cls, *choices):
    """An instance, from the first choice of arguments that the class accepts."""
    for args in choices:
        made = attempt(cls.__name__, cls, *args)
        if made is not None:
            return made


def assign(owner, name, value):
    attempt(f"  set {name}", lambda value: setattr(owner, name, value), value)


def read(owner, name):
    return attempt(f"  get {name}", lambda: getattr(owner, name))


def first_items(iterable):
    return [item for _, item in zip(range(4), iterable)]
`;
