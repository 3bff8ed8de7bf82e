export const TYPES = `
from _portwright import SimpleNamespace, types, unsupported as _unsupported

globals().update(types)
del types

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
`;

export const ERRNO = `
from _errno import *

errorcode = {number: name for name, number in list(globals().items()) if name[0] == "E" and name not in ("EWOULDBLOCK", "EDEADLK", "EOPNOTSUPP")}
`;

export const FUTURE = `
absolute_import = annotations = division = generator_stop = generators = None
nested_scopes = print_function = unicode_literals = with_statement = None
`;

export const INSPECT = `
from _portwright import types as _types

CO_OPTIMIZED, CO_NEWLOCALS, CO_VARARGS, CO_VARKEYWORDS, CO_NESTED = 1, 2, 4, 8, 16
CO_GENERATOR, CO_NOFREE, CO_COROUTINE, CO_ITERABLE_COROUTINE, CO_ASYNC_GENERATOR = 32, 64, 128, 256, 512

def _test(cls):
    return lambda object: isinstance(object, cls)

isclass = _test(type)
isbuiltin = _test(_types["BuiltinFunctionType"])
for _name in "Code Coroutine Frame Function Generator Method Module Traceback".split():
    globals()["is" + _name.lower()] = _test(_types[_name + "Type"])
`;

export const MMAP = `
ACCESS_DEFAULT, ACCESS_READ, ACCESS_WRITE, ACCESS_COPY = range(4)
PAGESIZE = ALLOCATIONGRANULARITY = 4096
`;

export const TYPING = `
from _portwright import caller as _caller, unsupported

TYPE_CHECKING = False

def cast(typ, val):
    return val

class _Form:
    """Good for annotations, and nothing else."""

    def __init__(self, name):
        self._name = name

    def __getitem__(self, parameters):
        return self

    def _refuse(self, *args, **keywords):
        unsupported(f"typing.{self._name} outside an annotation")

    __call__ = __instancecheck__ = __subclasscheck__ = __mro_entries__ = __or__ = __ror__ = _refuse

for _name in """Any Callable ClassVar Dict Final Generator Iterable Iterator List Literal Mapping NoReturn Optional
    Sequence Set Tuple Type Union""".split():
    globals()[_name] = _Form(_name)

class _NamedTupleMeta(type):
    def __new__(meta, name, bases, namespace):
        if not bases:
            return super().__new__(meta, name, bases, namespace)
        from collections import namedtuple

        fields = namespace.get("__annotations__", {})
        given = [field in namespace for field in fields]
        reserved = "__new__ __init__ __slots__ __getnewargs__ __classcell__ _fields _field_defaults _make _replace _asdict"
        if len(bases) > 1 or given != sorted(given) or any(key in namespace for key in reserved.split()):
            unsupported("a typing.NamedTuple with other bases, a misplaced default or a reserved name")
        defaults = [namespace[field] for field in fields if field in namespace]
        cls = namedtuple(name, list(fields), defaults=defaults, module=namespace["__module__"])
        for key, value in namespace.items():
            if key not in fields:
                setattr(cls, key, value)
        return cls

    def __call__(cls, typename, fields, /):
        namespace = {"__annotations__": dict(fields), "__module__": _caller(1)[2].get("__name__", "__main__")}
        return _NamedTupleMeta(typename, (cls,), namespace)

class NamedTuple(metaclass=_NamedTupleMeta):
    pass
`;

export const TRACEBACK = String.raw`
import sys
from _portwright import format_exception as _format, summarise as _summarise, unsupported as _unsupported

class FrameSummary:
    def __init__(self, filename, lineno, name):
        self.filename, self.lineno, self.name = filename, lineno, name

    def __getitem__(self, at):
        names = ("filename", "lineno", "name", "line")[at]
        return getattr(self, names) if isinstance(names, str) else tuple([getattr(self, name) for name in names])

    def __len__(self):
        return 4

    def __repr__(self):
        return f"<FrameSummary file {self.filename}, line {self.lineno} in {self.name}>"

    def __getattr__(self, name):
        _unsupported(f"traceback.FrameSummary.{name}")

class StackSummary(list):
    def format(self):
        _unsupported("traceback.StackSummary.format")

def walk_tb(tb):
    while tb is not None:
        yield tb.tb_frame, tb.tb_lineno
        tb = tb.tb_next

def extract_tb(tb, limit=None):
    found = [FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in walk_tb(tb)]
    return StackSummary(found if limit is None else found[:limit] if limit >= 0 else found[limit:])

def format_exc():
    error = sys.exc_info()[1]
    return "NoneType: None\n" if error is None else _format(error)

def print_exc(*, file=None):
    (file or sys.stderr).write(format_exc())

def format_exception_only(exc, /, value=None):
    error = exc if value is None else value
    notes = getattr(error, "__notes__", ()) if sys.version_info >= (3, 11) else ()
    return [line + "\n" for line in (_summarise(error), *[line for note in notes for line in note.split("\n")])]
`;

export const ATEXIT = `
from _portwright import at_shutdown

def register(func, /, *args, **keywords):
    at_shutdown(lambda: func(*args, **keywords))
    return func
`;

export const STRING = String.raw`
ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
hexdigits = digits + "abcdefABCDEF"
octdigits = digits[:8]
punctuation = "".join([character for character in map(chr, range(33, 127)) if not character.isalnum()])
whitespace = " \t\n\r\v\f"
printable = digits + ascii_letters + punctuation + whitespace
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
`;

export const IO = String.raw`
class _Buffer:
    def __init__(self, initial=None):
        self._value = self._empty if initial is None else self._convert(initial)
        self._at = 0
        self.closed = False

    def getvalue(self):
        if self.closed:
            raise ValueError("I/O operation on closed file.")
        return self._value

    def write(self, data):
        data = self._convert(data)
        before = self.getvalue()[: self._at].ljust(self._at, self._zero)
        self._at += len(data)
        self._value = before + data + self._value[self._at :]
        return len(data)

    def read(self, size=-1):
        data = self.getvalue()[self._at : None if size is None or size < 0 else self._at + size]
        self._at += len(data)
        return data

    def readline(self):
        end = self.getvalue().find(self._newline, self._at)
        return self.read(-1 if end < 0 else end + 1 - self._at)

    def __iter__(self):
        return iter(self.readline, self._empty)

    def seek(self, offset, whence=0):
        self._at = max(0, offset + (0, self._at, len(self.getvalue()))[whence])
        return self._at

    def tell(self):
        return self._at

    def flush(self):
        pass

    def close(self):
        self.closed = True

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.close()

class StringIO(_Buffer):
    _empty, _zero, _newline = "", "\0", "\n"

    def _convert(self, data):
        if not isinstance(data, str):
            raise TypeError(f"string argument expected, got '{type(data).__name__}'")
        return data

class BytesIO(_Buffer):
    _empty, _zero, _newline = b"", b"\0", b"\n"

    def _convert(self, data):
        return b"" + data
`;

export const COPY = `
from _portwright import types

_ATOMS = {int, float, bool, complex, str, bytes, range, type(None), types["FunctionType"], types["BuiltinFunctionType"]}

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
    if type(x) in _ATOMS or type(x) in (tuple, frozenset) or issubclass(type(x), type):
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
    elif type(x) in (tuple, set, frozenset, bytearray):
        remember(type(x)(map(duplicate, x)))
    elif hasattr(x, "__deepcopy__"):
        remember(x.__deepcopy__(memo))
    else:
        _rebuild(x, duplicate, remember)
    return memo[id(x)]
`;
