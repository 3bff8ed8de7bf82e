/** The part of `pickle` that reads. */
export const UNPICKLE = String.raw`
class _Reader:
    def __init__(self, read):
        self.read = read
        self.stack, self.marks, self.memo = [], [], {}

    def take(self, size):
        data = self.read(size)
        if len(data) < size:
            raise UnpicklingError("pickle data was truncated")
        return data

    def number(self, width, signed=False):
        return int.from_bytes(self.take(width), "little", signed=signed)

    def blob(self, width):
        return self.take(self.number(width))

    def line(self):
        return b"".join(iter(lambda: self.take(1), b"\n"))

    def remember(self, index):
        self.memo[index] = self.stack[-1]

    def named(self):
        name = self.line().decode(), self.line().decode()
        modules = {"exceptions": "builtins", **{old: new for new, old in _OLD_MODULES.items()}}
        return _find(*{old: new for new, old in _OLD_NAMES.items()}.get(name, (modules.get(name[0], name[0]), name[1])))

    def discard(self):
        self.marks.pop() if self.marks[-1:] == [len(self.stack)] else self.stack.pop()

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
            elif opcode not in b"PQSTUio2\x82\x83\x84\x8d\x8e\x97\x98":
                raise UnpicklingError(f"invalid load key, {repr(opcode)[1:]}.")
            else:
                _unsupported(f"the pickle opcode {opcode!r}")
        return self.stack.pop()

def _unescape(text):
    plain, *escaped = text.split("\\")
    return plain + "".join([chr(int(part[1:end], 16)) + part[end:] for part in escaped for end in [5 if part[0] == "u" else 9]])

_VALUES = {
    b"I": lambda r: {b"00": False, b"01": True}.get(line := r.line(), int(line)),
    b"L": lambda r: int(r.line().rstrip(b"L")),
    b"F": lambda r: float(r.line()),
    b"V": lambda r: _unescape(r.line().decode("latin-1")),
    b"l": lambda r: r.top(),
    b"d": lambda r: dict(zip(*[iter(r.top())] * 2)),
    b"g": lambda r: r.memo[int(r.line())],
    b"c": _Reader.named,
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
    b"\x94": lambda r: r.remember(len(r.memo)),
    b"p": lambda r: r.remember(int(r.line())),
    b"q": lambda r: r.remember(r.number(1)),
    b"r": lambda r: r.remember(r.number(4)),
    b"(": lambda r: r.marks.append(len(r.stack)),
    b"0": _Reader.discard,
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

class Pickler:
    def __init__(self, file, protocol=None): self._file, self._protocol = file, protocol
    def __init_subclass__(cls): _unsupported("a subclass of pickle.Pickler")
    def dump(self, obj): dump(obj, self._file, self._protocol)

class Unpickler:
    def __init__(self, file): self._file = file
    def __init_subclass__(cls): _unsupported("a subclass of pickle.Unpickler")
    def load(self): return load(self._file)
`;
