export const TYPES = `
from _portwright import SimpleNamespace, types, unsupported as _unsupported

globals().update(types)
del types

async def _next_or(awaitable, default):
    try:
        return await awaitable
    except StopAsyncIteration:
        return default

def new_class(name, bases=(), kwds=None, exec_body=None):
    keywords = dict(kwds or {})
    if not all(isinstance(base, type) for base in bases):
        _unsupported("types.new_class with a base that is no class")
    meta = keywords.pop("metaclass", type)
    for base in bases if isinstance(meta, type) else ():
        if issubclass(type(base), meta):
            meta = type(base)
    namespace = meta.__prepare__(name, bases, **keywords) if hasattr(meta, "__prepare__") else {}
    if exec_body is not None:
        exec_body(namespace)
    return meta(name, bases, namespace, **keywords)

def coroutine(func):
    from functools import wraps
    return wraps(func)(lambda *args, **keywords: _Awaited(func(*args, **keywords)))

class _Awaited:
    def __init__(self, generator): self._generator = generator
    def __await__(self): return self._generator
    __iter__ = __await__
    def __getattr__(self, name): return getattr(self._generator, name)
`;

export const ERRNO = `
from _errno import *

errorcode = {number: name for name, number in list(globals().items()) if name[0] == "E" and name not in ("EWOULDBLOCK", "EDEADLK", "EOPNOTSUPP")}
`;

export const FUTURE = `
absolute_import = annotations = division = generator_stop = generators = None
nested_scopes = print_function = unicode_literals = with_statement = None
`;

export const MMAP = `
ACCESS_DEFAULT, ACCESS_READ, ACCESS_WRITE, ACCESS_COPY = range(4)
PAGESIZE = ALLOCATIONGRANULARITY = 4096
`;

export const ATEXIT = `
from _portwright import at_shutdown

_pending = []

def register(func, /, *args, **keywords):
    _pending.append(entry := [func, args, keywords])
    at_shutdown(lambda: entry and entry[0](*entry[1], **entry[2]))
    return func

def unregister(func, /):
    for entry in _pending:
        if entry and entry[0] == func:
            entry.clear()
`;

export const TEXTWRAP = String.raw`
def dedent(text):
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line]
    common = min(margins, default="")
    while not all(margin.startswith(common) for margin in margins):
        common = common[:-1]
    return "\n".join([line[len(common) :] for line in lines])

def indent(text, prefix, predicate=None):
    wanted = predicate or str.strip
    return "".join([prefix + line if wanted(line) else line for line in text.splitlines(True)])

def wrap(text, width=70):
    words, lines = text.split(), []
    if " ".join(words) != text.replace("\n", " ").rstrip() or any([len(word) > width or "-" in word for word in words]):
        from _portwright import unsupported
        unsupported("wrapping text with hyphens, long words or runs of spaces")
    for word in words:
        lines.append(f"{lines.pop()} {word}" if lines and len(lines[-1]) + len(word) < width else word)
    return lines

def fill(text, width=70):
    return "\n".join(wrap(text, width))
`;

export const COPY = `
from _portwright import WeakRef, types

class Error(Exception):
    pass

_ATOMS = {int, float, bool, complex, str, bytes, range, property, type(None), WeakRef}
_ATOMS |= {types["FunctionType"], types["BuiltinFunctionType"], types["CodeType"]}

def _rebuild(x, duplicate, remember):
    import copyreg

    reducer = copyreg.dispatch_table.get(type(x))
    reduction = reducer(x) if reducer else x.__reduce_ex__(4)
    if isinstance(reduction, str):
        return remember(x)
    make, args, state, items, pairs = (*reduction, None, None, None)[:5]
    made = make(*map(duplicate, args))
    remember(made)
    if state is not None:
        copyreg._restore(made, duplicate(state))
    for item in items or ():
        made.append(duplicate(item))
    for key, value in pairs or ():
        made[duplicate(key)] = duplicate(value)
    return made

def copy(x):
    if type(x) in _ATOMS or type(x) in (tuple, frozenset, slice) or issubclass(type(x), type):
        return x
    if type(x) in (list, dict, set, bytearray):
        return x.copy()
    if hasattr(type(x), "__copy__"):
        return x.__copy__()
    return _rebuild(x, lambda part: part, lambda made: made)

def deepcopy(x, memo=None):
    memo = {} if memo is None else memo
    if type(x) in _ATOMS or issubclass(type(x), type):
        return x
    if id(x) in memo:
        return memo[id(x)]
    memo.setdefault(id(memo), []).append(x)

    def duplicate(part):
        return deepcopy(part, memo)

    def remember(made):
        return memo.setdefault(id(x), made)

    if type(x) is list:
        remember([]).extend(map(duplicate, x))
    elif type(x) is dict:
        remember({}).update(zip(map(duplicate, x), map(duplicate, x.values())))
    elif type(x) is tuple:
        items = tuple([duplicate(item) for item in x])
        remember(x if all([new is old for new, old in zip(items, x)]) else items)
    elif type(x) is types["MethodType"]:
        remember(type(x)(x.__func__, duplicate(x.__self__)))
    elif hasattr(x, "__deepcopy__"):
        remember(x.__deepcopy__(memo))
    else:
        _rebuild(x, duplicate, remember)
    return memo[id(x)]
`;

export const KEYWORD = `
from _portwright import is_keyword as iskeyword
`;

export const CONTEXT_VARS = `
from _portwright import ContextVar
`;
