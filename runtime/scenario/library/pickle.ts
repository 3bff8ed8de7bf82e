export const COPYREG = `
dispatch_table = {complex: lambda number: (complex, (number.real, number.imag))}

def constructor(object):
    if not callable(object):
        raise TypeError("constructors must be callable")

def pickle(ob_type, pickle_function, constructor_ob=None):
    if not callable(pickle_function):
        raise TypeError("reduction functions must be callable")
    dispatch_table[ob_type] = pickle_function

def __newobj__(cls, *args):
    return cls.__new__(cls, *args)

def __newobj_ex__(cls, args, kwargs):
    return cls.__new__(cls, *args, **kwargs)

def _slotnames(cls):
    found = []
    for owner in cls.__mro__:
        declared = vars(owner).get("__slots__", ())
        prefix = owner.__name__.lstrip("_")
        for name in [declared] if isinstance(declared, str) else declared:
            if name not in ("__dict__", "__weakref__"):
                found.append(f"_{prefix}{name}" if prefix and name[:2] == "__" != name[-2:] else name)
    return found

def _restore(made, state):
    """Applies the third item of a reduction."""
    if any("__setstate__" in vars(owner) for owner in type(made).__mro__):
        made.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
    if attributes:
        made.__dict__.update(attributes)
    for name, value in (slots or {}).items():
        setattr(made, name, value)
`;

/** Protocols 4 and 5, with the opcodes that CPython's own pickler chooses. */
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
        self.done = bytearray((0x80, protocol))
        self.frame = bytearray()
        self.put = self.frame.extend
        self.memo = {}

    def end_frame(self):
        if len(self.frame) >= 4:
            self.done += b"\x95" + _little(len(self.frame), 8)
        self.done += self.frame
        self.frame.clear()

    def remember(self, value):
        self.memo[id(value)] = len(self.memo), value
        self.put(b"\x94")

    def recall(self, value):
        index = self.memo[id(value)][0]
        self.put(b"h" + _little(index, 1) if index < 256 else b"j" + _little(index, 4))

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
            self.put(b"1" if marked else b"0" * len(value))
            return self.recall(value)
        self.put(closing)
        self.remember(value)

    def batches(self, rows, single, many, lone_tail=False):
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            alone = single and len(batch if lone_tail else rows) == 1
            self.put(b"" if alone else b"(")
            for row in batch:
                for item in row:
                    self.save(item)
            self.put(single if alone else many)

    def named(self, value, name):
        module = getattr(value, "__module__", None) or "__main__"
        if "<locals>" in name:
            raise AttributeError(f"Can't pickle local object {name!r}")
        try:
            found = _find(module, name)
        except AttributeError:
            raise PicklingError(f"Can't pickle {value!r}: attribute lookup {name} on {module} failed") from None
        if found is not value:
            raise PicklingError(f"Can't pickle {value!r}: it's not the same object as {module}.{name}")
        self.save(module)
        self.save(name)
        self.put(b"\x93")
        self.remember(value)

    def reduced(self, value, make, args, state=None, items=None, pairs=None, setter=None):
        if setter is not None:
            _unsupported("a __reduce__ with a state setter")
        if not callable(make):
            raise PicklingError("first item of the tuple returned by __reduce__ must be callable")
        if not isinstance(args, tuple):
            raise PicklingError("second item of the tuple returned by __reduce__ must be a tuple")
        if make is _copyreg.__newobj__:
            operands, opcode = (args[0], args[1:]), b"\x81"
        elif make is _copyreg.__newobj_ex__:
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
            self.put(b"\x88" if value else b"\x89")
        elif cls is int:
            self.integer(value)
        elif cls is float:
            self.put(b"G" + _struct.pack(">d", value))
        elif id(value) in self.memo:
            self.recall(value)
        elif cls is str:
            self.sized(value, value.encode("utf-8", "surrogatepass"), b"\x8c", b"X")
        elif cls is bytes:
            self.sized(value, value, b"C", b"B")
        elif cls is bytearray and self.protocol == 5:
            self.sized(value, value, None, b"\x96", 8)
        elif cls is bytearray:
            self.reduced(value, bytearray, (bytes(value),) if value else ())
        elif cls is tuple and not value:
            self.put(b")")
        elif cls is tuple:
            self.frozen(value, b"t" if len(value) > 3 else bytes([0x84 + len(value)]), len(value) > 3)
        elif cls is frozenset:
            self.frozen(value, b"\x91", True)
        elif cls in _CONTAINERS:
            empty, single, many = _CONTAINERS[cls]
            self.put(empty)
            self.remember(value)
            self.batches(list(value.items() if cls is dict else zip(value)), single, many)
        elif issubclass(cls, type) or cls is _types["FunctionType"]:
            self.named(value, value.__qualname__)
        elif cls is _types["BuiltinFunctionType"] and isinstance(value.__self__, (type(None), type(_sys))):
            self.named(value, value.__name__)
        else:
            self.instance(value, cls)

_CONTAINERS = {list: (b"]", b"a", b"e"), dict: (b"}", b"s", b"u"), set: (b"\x8f", None, b"\x90")}

def dumps(obj, protocol=None, *, fix_imports=True):
    protocol = DEFAULT_PROTOCOL if protocol is None else HIGHEST_PROTOCOL if protocol < 0 else protocol
    if protocol > HIGHEST_PROTOCOL:
        raise ValueError(f"pickle protocol must be <= {HIGHEST_PROTOCOL}")
    if protocol < 4:
        _unsupported(f"pickle protocol {protocol}")
    writer = _Writer(protocol)
    writer.save(obj)
    writer.put(b".")
    writer.end_frame()
    return bytes(writer.done)

def dump(obj, file, protocol=None, *, fix_imports=True):
    file.write(dumps(obj, protocol))

class _Reader:
    def __init__(self, read):
        self.read = read
        self.stack, self.marks, self.memo = [], [], []

    def take(self, size):
        data = self.read(size)
        if len(data) < size:
            raise UnpicklingError("pickle data was truncated")
        return data

    def number(self, width, signed=False):
        return int.from_bytes(self.take(width), "little", signed=signed)

    def blob(self, width):
        return self.take(self.number(width))

    def top(self, count=None):
        """Takes that many values off the stack, or all since the last mark."""
        start = self.marks.pop() if count is None else len(self.stack) - count
        values = self.stack[start:]
        del self.stack[start:]
        return values

    def extend(self, values):
        for value in values:
            self.stack[-1].append(value)

    def assign(self, values):
        for key, value in zip(values[::2], values[1::2]):
            self.stack[-1][key] = value

    def run(self):
        while (opcode := self.read(1)) != b".":
            if not opcode:
                raise EOFError("Ran out of input")
            if opcode in _VALUES:
                self.stack.append(_VALUES[opcode](self))
            elif opcode in _ACTIONS:
                _ACTIONS[opcode](self)
            else:
                _unsupported(f"the pickle opcode {opcode!r}")
        return self.stack.pop()

_VALUES = {
    b"N": lambda r: None,
    b"\x88": lambda r: True,
    b"\x89": lambda r: False,
    b"K": lambda r: r.number(1),
    b"M": lambda r: r.number(2),
    b"J": lambda r: r.number(4, True),
    b"\x8a": lambda r: r.number(r.number(1), True),
    b"\x8b": lambda r: r.number(r.number(4), True),
    b"G": lambda r: _struct.unpack(">d", r.take(8))[0],
    b"\x8c": lambda r: r.blob(1).decode("utf-8", "surrogatepass"),
    b"X": lambda r: r.blob(4).decode("utf-8", "surrogatepass"),
    b"C": lambda r: r.blob(1),
    b"B": lambda r: r.blob(4),
    b"\x96": lambda r: bytearray(r.blob(8)),
    b")": lambda r: (),
    b"\x85": lambda r: tuple(r.top(1)),
    b"\x86": lambda r: tuple(r.top(2)),
    b"\x87": lambda r: tuple(r.top(3)),
    b"t": lambda r: tuple(r.top()),
    b"\x91": lambda r: frozenset(r.top()),
    b"]": lambda r: [],
    b"}": lambda r: {},
    b"\x8f": lambda r: set(),
    b"h": lambda r: r.memo[r.number(1)],
    b"j": lambda r: r.memo[r.number(4)],
    b"\x93": lambda r: _find(*r.top(2)),
    b"R": lambda r: r.stack.pop(-2)(*r.stack.pop()),
    b"\x81": lambda r: _copyreg.__newobj_ex__(*r.top(2), {}),
    b"\x92": lambda r: _copyreg.__newobj_ex__(*r.top(3)),
}

_ACTIONS = {
    b"\x80": lambda r: r.take(1),
    b"\x95": lambda r: r.take(8),
    b"\x94": lambda r: r.memo.append(r.stack[-1]),
    b"(": lambda r: r.marks.append(len(r.stack)),
    b"0": lambda r: r.top(1),
    b"1": lambda r: r.top(),
    b"a": lambda r: r.extend(r.top(1)),
    b"e": lambda r: r.extend(r.top()),
    b"s": lambda r: r.assign(r.top(2)),
    b"u": lambda r: r.assign(r.top()),
    b"\x90": lambda r: r.stack[r.marks[-1] - 1].update(r.top()),
    b"b": lambda r: _copyreg._restore(r.stack[-2], r.stack.pop()),
}

def load(file):
    return _Reader(file.read).run()

def loads(data, /):
    from io import BytesIO

    if isinstance(data, str):
        raise TypeError("a bytes-like object is required, not 'str'")
    return load(BytesIO(data))
`;
