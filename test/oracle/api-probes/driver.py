# Runs each trial in a process of its own. measure.ts puts `PROBES` and `SAMPLES` before this text.
import collections.abc, contextvars, datetime, gc, io, json, os, resource, signal, sys, types, warnings, weakref

# Some headers declare private functions that the interpreter does not export.
sys.setdlopenflags(os.RTLD_LAZY)
import m

NULL = ...
IMMORTAL = 1 << 29


class Any:
    """Equal to every other, and good for every protocol."""

    deletions = 0

    def give(self, *arguments, **keywords):
        return KEPT

    def delete(self, key):
        Any.deletions += 1

    def __setitem__(self, key, value):
        self.__dict__.setdefault("stored", []).append((key, value))

    __call__ = __getitem__ = __next__ = __neg__ = __pos__ = __abs__ = __invert__ = x = xxx = write = send = give
    __delitem__ = __delattr__ = delete
    __len__ = __index__ = __hash__ = fileno = lambda self: 1
    __eq__ = __lt__ = __contains__ = lambda self, other: True
    __iter__ = keys = values = items = lambda self: iter([KEPT])
    __aiter__ = lambda self: self
    __anext__ = give
    __float__ = lambda self: 0.5
    __bytes__ = lambda self: bytes(8)
    __fspath__ = readline = lambda self: os.devnull


for operator in "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split():
    setattr(Any, f"__{operator}__", Any.give)

KEPT = Any()


def new_module():
    module = m.stateful_module()
    module.__file__ = "x.py"
    return module


def new_function():
    held = Any()

    def function(a: Any = held, *, b=held):
        return held

    return function


def new_exception():
    try:
        raise KeyError(Any()) from KeyError()
    except KeyError as error:
        error.__context__ = KeyError()
        return error


def holders(target, arguments):
    """How many references to `target` the objects made since the fork hold."""
    referrers = [each for each in gc.get_referrers(target) if each is not arguments]
    return sum(held is target for each in referrers for held in gc.get_referents(each))


def arguments_of(probe):
    arguments = [NULL] * probe["arity"]
    for index, sample in probe["objects"]:
        arguments[index] = eval(sample)
        # These want the only reference to their first argument.
        if index > 0 or not probe["exclusive"]:
            m.protect(arguments[index])
    return arguments


def ownership(first, second):
    """Two calls that give one object have added a reference between them, or not. Two objects are both new."""
    # The count of `None` moves with everything that the driver does.
    if not first or not second or first[0] is None or first[1] >= IMMORTAL:
        return None
    if first[0] is not second[0]:
        return "new"
    # The first answer itself holds one.
    return "new" if second[1] - first[1] > 1 else "borrowed"


def kinds_of(result):
    return [kind for kind, classes in CLASSES.items() if isinstance(result, classes)]


def ordinary(number, probe):
    arguments = arguments_of(probe)
    indexes = [index for index, _ in probe["objects"]]
    before = [holders(arguments[index], arguments) for index in indexes]
    raised, value, result, outputs, changes = m.call(number, arguments)
    given = [each[0] for each in [result, *outputs] if each]
    seen = {"raised": bool(raised), "value": value, "kinds": result and kinds_of(result[0])}
    seen["gained"] = [index for index in indexes if changes[index][0] > 0]
    seen["lost"] = []
    for index, held in zip(indexes, before):
        # What the call gives back is listed twice here.
        ours = 2 * sum(each is arguments[index] for each in given)
        is_mortal = sys.getrefcount(arguments[index]) < IMMORTAL
        if is_mortal and changes[index][1] < holders(arguments[index], arguments) - held - ours:
            seen["lost"].append(index)
    if given:
        _, _, again, more, _ = m.call(number, arguments)
        seen["result"] = ownership(result and (result[0], result[1] + 1), again)
        seen["outputs"] = [ownership(one and (one[0], one[1] + 1), two) for one, two in zip(outputs, more)]
    return seen


def replaced(number, probe, index, make):
    arguments = arguments_of(probe)
    arguments[index] = make()
    m.protect(arguments[index])
    raised = m.call(number, arguments)[0]
    return "deletes" if Any.deletions and probe["sets"] else "raises" if raised else "passes"


def accepted(number, probe):
    """The kinds of object that a type test is true of."""
    index = probe["objects"][0][0]
    return [kind for kind, sample in SAMPLES.items() if m.call(number, [NULL] * index + [eval(sample)])[1]]


def in_child(trial, *arguments):
    read, write = os.pipe()
    if os.fork() == 0:
        try:
            signal.alarm(20)
            for descriptor in (0, 1, 2):
                os.dup2(NOWHERE, descriptor)
            os.write(write, json.dumps(trial(*arguments)).encode())
        finally:
            os._exit(0)
    os.close(write)
    answer = os.read(read, 1 << 16)
    os.close(read)
    os.wait()
    return json.loads(answer) if answer else "crashes"


m.import_datetime()
warnings.simplefilter("ignore")
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
NOWHERE = os.open(os.devnull, os.O_RDWR)
CLASSES = {kind: type(eval(sample)) for kind, sample in SAMPLES.items()}
CLASSES.update({"exception": BaseException, "iterator": collections.abc.Iterator, "weakref": weakref.ProxyTypes + (weakref.ref,)})
CLASSES.update({"fast-sequence": (list, tuple), "any-set": (set, frozenset)})
gc.disable()
gc.freeze()
for number, probe in enumerate(PROBES):
    print(json.dumps({
        "ordinary": in_child(ordinary, number, probe),
        "nulls": {index: in_child(replaced, number, probe, index, lambda: NULL) for index, _ in probe["objects"]},
        "strangers": {index: in_child(replaced, number, probe, index, m.stranger) for index in probe["typed"]},
        "accepted": in_child(accepted, number, probe) if probe["tests"] else None,
    }))
