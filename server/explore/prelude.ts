// The helpers of a generated scenario. A script has only those that it uses.
import { withoutText } from "./python-text";

const MODULES = ["gc", "threading", "weakref"];

const HELPERS = `
class Thing:
    """Any object: it can be called, and takes attributes."""

    def __init__(self, **attributes):
        self.__dict__.update(attributes)

    def __repr__(self):
        return "thing"

    def __call__(self, *args, **keywords):
        return Thing()


def callback(*args, **keywords):
    pass


def samples(*others):
    """New values for an argument of unknown type."""
    yield Thing()
    yield from (2, 1.5, "text", b"bytes")
    yield [Thing(), Thing(), Thing()]
    yield (1, 2)
    yield {"key": Thing()}
    yield from (callback, None, *others)


def show(value):
    """A short text that has no address in it."""
    if value is callback:
        return "callback"
    try:
        text = repr(value)
    except Exception:
        text = " at 0x"
    if " at 0x" in text or text.startswith("<module"):
        return f"<{type(value).__name__}>"
    return text if len(text) <= 60 else text[:57] + "..."


def attempt(name, function, /, *args, **keywords):
    """Prints a call with its result or its exception, and returns the result or None."""
    shown = [show(each) for each in args] + [f"{key}={show(each)}" for key, each in keywords.items()]
    text = f"{name}({', '.join(shown)})"
    try:
        result = function(*args, **keywords)
    except Exception as error:
        print(f"{text} raised {type(error).__name__}: {error}")
        return None
    print(f"{text} -> {show(result)}")
    return result


def call(owner, name, /, *args, **keywords):
    return attempt(f"  {name}", lambda *args, **keywords: getattr(owner, name)(*args, **keywords), *args, **keywords)


def create(cls, *choices):
    """An instance, from the first choice of arguments that the class accepts."""
    for args in choices if isinstance(cls, type) else ():
        made = attempt(cls.__name__, cls, *args)
        if made is not None:
            return made


def obtain(name, *sources):
    """An instance of a class that cannot be called, from the first source that gives one."""
    for source in sources:
        made = quietly(source)
        if type(made).__name__ == name:
            return made


def assign(owner, name, value):
    attempt(f"  set {name}", lambda value: setattr(owner, name, value), value)


def read(owner, name):
    return attempt(f"  get {name}", lambda: getattr(owner, name))


def first_items(iterable):
    return [item for _, item in zip(range(4), iterable)]


FAILED = object()


def quietly(function, *args):
    """The result of a call, or FAILED if it raises."""
    try:
        return function(*args)
    except Exception:
        return FAILED


def poke(owner, name, *args):
    try:
        return getattr(owner, name)(*args)
    except Exception:
        return FAILED


def look_at(owner, attributes, methods):
    for name in attributes:
        quietly(lambda: repr(getattr(owner, name)))
    for name in methods:
        quietly(repr, poke(owner, name))


class Refuser:
    """Whatever is asked of it raises."""

    def refuse(self, *args, **keywords):
        raise ValueError("refused")

    __bool__ = __index__ = __float__ = __len__ = __iter__ = __hash__ = __eq__ = __lt__ = refuse
    __repr__ = __str__ = __call__ = __getitem__ = __contains__ = refuse


class Meddler(Thing):
    """Runs an action as it dies."""

    def __init__(self, action):
        self.action = action

    def __del__(self):
        quietly(self.action)


class Record:
    """Has every attribute and every text key, each a new value."""

    def __init__(self, make):
        self._make = make

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self._make()

    def __getitem__(self, key):
        if not isinstance(key, str):
            raise IndexError(key)
        return self._make()


def breaking():
    yield Thing()
    raise ValueError("broke off")


def odd_values(usual=None):
    """What to pass in place of the usual value. Where that is a number or text, containers would all fail alike."""
    yield from (None, 0, -1, 1500, 1 << 70, 1.5, "", "caf\\u00e9", "long " * 80, b"", (1, 2))
    yield bytearray(b"bytes")
    yield Thing()
    yield Refuser()
    if isinstance(usual, (int, float, str, bytes)):
        return
    yield object()
    yield Meddler(gc.collect)
    yield []
    yield {}
    yield {"key": Thing()}
    yield [1000, 2000, Refuser()]
    yield ["one", "two", None]
    yield breaking()
    yield (Thing() for _ in range(3))
    yield (number + 1000 for number in range(3))
    yield Record(lambda: int("1500"))
    yield Record(lambda: str(1500))
    yield Record(Thing)
    yield Record(Refuser)


def vary(owner, name, arguments):
    """Calls with each argument odd in turn, then with one too few and one too many."""
    function = owner if name is None else quietly(getattr, owner, name)
    accepted = next((value for value in samples() if quietly(function, *arguments(value)) is not FAILED), Thing())
    for at, usual in enumerate(arguments(None)):
        for odd in odd_values(usual):
            args = arguments(accepted)
            args[at] = odd
            quietly(function, *args)
    quietly(function, *arguments(accepted)[:-1])
    quietly(function, *arguments(accepted), Thing())


def together(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def contend(use, container, fresh):
    """One thread uses a list or a dict, while another keeps replacing what is in it."""
    done = []

    def user():
        for _ in range(3):
            use()
        done.append(True)

    def changer():
        while not done:
            if isinstance(container, list):
                container[:] = fresh()
            else:
                container.update(fresh())

    together(user, changer)
`
  .trim()
  .split("\n\n\n");

function namesIn(code: string): string[] {
  return code.match(/(?<![.\w])[A-Za-z_]\w*/g) ?? [];
}

/** The imports and the helpers that a script needs. */
export function preludeFor(script: string): string {
  const used = new Set(namesIn(withoutText(script)));
  const chosen = new Set<string>();
  for (const name of used) {
    const helper = HELPERS.find((text) => /^(?:class |def )?(\w+)/.exec(text)?.[1] === name);
    if (!helper) continue;
    chosen.add(helper);
    for (const other of namesIn(helper.replace(/""".*"""/g, ""))) used.add(other);
  }
  const imports = MODULES.filter((name) => used.has(name)).map((name) => `import ${name}`);
  return [imports.join("\n"), ...HELPERS.filter((helper) => chosen.has(helper))].join("\n\n\n");
}
