/** Writing, with the opcodes that CPython's own pickler chooses. */
export const PICKLE = String.raw`
import copyreg as _copyreg, struct as _struct, sys as _sys
from _portwright import types as _types, unsupported as _unsupported

HIGHEST_PROTOCOL = 5
DEFAULT_PROTOCOL = 5 if _sys.version_info >= (3, 14) else 4
_FRAME_TARGET = 65536
_BATCH = 1000

class PickleError(Exception):
    __module__ = "_pickle"

class PicklingError(PickleError):
    __module__ = "_pickle"

class UnpicklingError(PickleError):
    __module__ = "_pickle"

# Protocols 0 to 2 use Python 2's names.
_OLD_MODULES = {"builtins": "__builtin__", "copyreg": "copy_reg"}
_OLD_NAMES = {("builtins", new): ("__builtin__", old) for new, old in [("int", "long"), ("str", "unicode"), ("range", "xrange")]}
_OLD_NAMES["codecs", "encode"] = "_codecs", "encode"

def _little(number, width):
    return number.to_bytes(width, "little")

def _find(module, name):
    __import__(module)
    found = _sys.modules[module]
    for part in name.split("."):
        found = getattr(found, part)
    return found

class _Writer:
    def __init__(self, protocol):
        self.protocol = protocol
        self.done = bytearray((0x80, protocol) if protocol >= 2 else ())
        self.frame = bytearray()
        self.put = self.frame.extend
        self.memo = {}

    def end_frame(self):
        if len(self.frame) >= 4 and self.protocol >= 4:
            self.done += b"\x95" + _little(len(self.frame), 8)
        self.done += self.frame
        self.frame.clear()

    def slot(self, index, text, short, long):
        self.put(b"%b%d\n" % (text, index) if self.protocol == 0 else short + _little(index, 1) if index < 256 else long + _little(index, 4))

    def remember(self, value):
        self.put(b"\x94") if self.protocol >= 4 else self.slot(len(self.memo), b"p", b"q", b"r")
        self.memo[id(value)] = len(self.memo), value

    def recall(self, value):
        self.slot(self.memo[id(value)][0], b"g", b"h", b"j")

    def text(self, value):
        if self.protocol > 0:
            return self.sized(value, value.encode("utf-8", "surrogatepass"), self.protocol >= 4 and b"\x8c", b"X")
        escaped = value.translate({point: f"\\u{point:04x}" for point in (0, 10, 13, 26, 92)})
        self.put(b"V" + escaped.encode("latin-1", "backslashreplace") + b"\n")
        self.remember(value)

    def sized(self, value, data, short, long, width=4):
        size = len(data)
        record = (short + _little(size, 1) if short and size < 256 else long + _little(size, width)) + data
        if size < _FRAME_TARGET:
            self.put(record)
        else:
            self.end_frame()
            self.done += record
        self.remember(value)

    def integer(self, value):
        is_long = not -(2**31) <= value < 2**31
        if self.protocol < 1 + is_long:
            return self.put((b"L%dL\n" if is_long else b"I%d\n") % value)
        if 0 <= value < 65536:
            return self.put(b"K" + _little(value, 1) if value < 256 else b"M" + _little(value, 2))
        if -(2**31) <= value < 2**31:
            return self.put(b"J" + value.to_bytes(4, "little", signed=True))
        size = max(value, ~value).bit_length() // 8 + 1
        self.put(b"\x8a" + _little(size, 1) if size < 256 else b"\x8b" + _little(size, 4))
        self.put(value.to_bytes(size, "little", signed=True))

    def frozen(self, value, closing, marked):
        """An item may refer back to the container, which is then in the memo before it is finished."""
        self.put(b"(" if marked else b"")
        for item in value:
            self.save(item)
        if id(value) in self.memo:
            self.put(b"1" if marked and self.protocol else b"0" * (len(value) + marked))
            return self.recall(value)
        self.put(closing)
        self.remember(value)

    def batches(self, rows, single, many, lone_tail=False):
        size = _BATCH if self.protocol else 1
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            alone = single and len(batch if lone_tail or size == 1 else rows) == 1
            self.put(b"" if alone else b"(")
            for row in batch:
                for item in row:
                    self.save(item)
            self.put(single if alone else many)

    def named(self, value, name):
        module = getattr(value, "__module__", None) or ("builtins" if type(value).__module__ == "builtins" else "__main__")
        if "<locals>" in name:
            raise AttributeError(f"Can't pickle local object {name!r}")
        try:
            found = _find(module, name)
        except AttributeError:
            raise PicklingError(f"Can't pickle {value!r}: attribute lookup {name} on {module} failed") from None
        if found is not value:
            raise PicklingError(f"Can't pickle {value!r}: it's not the same object as {module}.{name}")
        if self.protocol >= 4:
            self.save(module)
            self.save(name)
            self.put(b"\x93")
        elif "." in name:
            owner, _, last = name.rpartition(".")
            return self.reduced(value, getattr, (_find(module, owner), last))
        else:
            if self.protocol < 3:
                module, name = _OLD_NAMES.get((module, name)) or (_OLD_MODULES.get(module, module), name)
                module = "exceptions" if module == "__builtin__" and isinstance(value, type) and issubclass(value, BaseException) else module
            self.put(f"c{module}\n{name}\n".encode())
        self.remember(value)

    def reduced(self, value, make, args, state=None, items=None, pairs=None, setter=None):
        if setter is not None:
            _unsupported("a __reduce__ with a state setter")
        if not callable(make):
            raise PicklingError("first item of the tuple returned by __reduce__ must be callable")
        if not isinstance(args, tuple):
            raise PicklingError("second item of the tuple returned by __reduce__ must be a tuple")
        if make is _copyreg.__newobj__ and self.protocol >= 2:
            operands, opcode = (args[0], args[1:]), b"\x81"
        elif make is _copyreg.__newobj_ex__ and self.protocol >= 4:
            operands, opcode = args, b"\x92"
        else:
            operands, opcode = (make, args), b"R"
        for operand in operands:
            self.save(operand)
        self.put(opcode)
        if id(value) in self.memo:
            self.put(b"0")
            self.recall(value)
        else:
            self.remember(value)
        self.batches([(item,) for item in items or ()], b"a", b"e", True)
        self.batches(list(pairs or ()), b"s", b"u", True)
        if state is not None:
            self.save(state)
            self.put(b"b")

    def instance(self, value, cls):
        reducer = _copyreg.dispatch_table.get(cls)
        reduction = reducer(value) if reducer else value.__reduce_ex__(self.protocol)
        if isinstance(reduction, str):
            return self.named(value, reduction)
        if not isinstance(reduction, tuple):
            raise PicklingError("__reduce__ must return a string or tuple")
        if not 2 <= len(reduction) <= 6:
            raise PicklingError("tuple returned by __reduce__ must contain 2 through 6 elements")
        self.reduced(value, *reduction)

    def save(self, value):
        cls = type(value)
        if len(self.frame) >= _FRAME_TARGET:
            self.end_frame()
        if value is None:
            self.put(b"N")
        elif cls is bool:
            self.put(b"I0%d\n" % value if self.protocol < 2 else b"\x88" if value else b"\x89")
        elif cls is int:
            self.integer(value)
        elif cls is float:
            self.put(b"G" + _struct.pack(">d", value) if self.protocol else b"F%r\n" % value)
        elif id(value) in self.memo:
            self.recall(value)
        elif cls is str:
            self.text(value)
        elif cls is bytes and self.protocol < 3:
            from codecs import encode
            self.reduced(value, *((encode, (value.decode("latin-1"), "latin1")) if value else (bytes, ())))
        elif cls is bytes:
            self.sized(value, value, b"C", b"B")
        elif cls is bytearray and self.protocol == 5:
            self.sized(value, value, None, b"\x96", 8)
        elif cls is bytearray:
            self.reduced(value, bytearray, (bytes(value),) if value else ())
        elif cls is tuple and not value:
            self.put(b")" if self.protocol else b"(t")
        elif cls is tuple:
            marked = len(value) > 3 or self.protocol < 2
            self.frozen(value, b"t" if marked else bytes([0x84 + len(value)]), marked)
        elif cls in (set, frozenset) and self.protocol < 4:
            self.instance(value, cls)
        elif cls is frozenset:
            self.frozen(value, b"\x91", True)
        elif cls in _CONTAINERS:
            empty, single, many = _CONTAINERS[cls]
            self.put(empty if self.protocol else b"(l" if cls is list else b"(d")
            self.remember(value)
            self.batches(list(value.items() if cls is dict else zip(value)), single, many)
        elif cls is type and value in (type(None), type(...), type(NotImplemented)):
            self.reduced(value, type, (value(),))
        elif cls is _types["MethodType"] or cls is _types["BuiltinFunctionType"] and not isinstance(value.__self__, (type(None), type(_sys))):
            self.reduced(value, getattr, (value.__self__, value.__name__))
        elif issubclass(cls, type) or cls is _types["FunctionType"]:
            self.named(value, value.__qualname__)
        elif cls is _types["BuiltinFunctionType"]:
            self.named(value, value.__name__)
        else:
            self.instance(value, cls)

_CONTAINERS = {list: (b"]", b"a", b"e"), dict: (b"}", b"s", b"u"), set: (b"\x8f", None, b"\x90")}

def dumps(obj, protocol=None, *, fix_imports=True):
    protocol = DEFAULT_PROTOCOL if protocol is None else HIGHEST_PROTOCOL if protocol < 0 else protocol
    if protocol > HIGHEST_PROTOCOL:
        raise ValueError(f"pickle protocol must be <= {HIGHEST_PROTOCOL}")
    writer = _Writer(protocol)
    writer.save(obj)
    writer.put(b".")
    writer.end_frame()
    return bytes(writer.done)

def dump(obj, file, protocol=None, *, fix_imports=True):
    file.write(dumps(obj, protocol))
`;
