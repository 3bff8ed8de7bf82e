/** The part of `io` that needs no file. */
export const IO = String.raw`
DEFAULT_BUFFER_SIZE = 8192

class UnsupportedOperation(OSError, ValueError):
    pass

def _refusal(name):
    def refuse(self, *args):
        raise UnsupportedOperation(name)
    return refuse

class IOBase:
    closed = False
    seek, truncate, fileno = map(_refusal, ("seek", "truncate", "fileno"))

    def _require_open(self):
        if self.closed:
            raise ValueError("I/O operation on closed file.")

    def readable(self): return False
    writable = seekable = isatty = readable
    def tell(self): return self.seek(0, 1)
    def flush(self): self._require_open()
    def close(self): self.closed = True
    def readlines(self): return list(self)
    def __exit__(self, *failure): self.close()

    def __enter__(self):
        self._require_open()
        return self

    __iter__ = __enter__

    def __next__(self):
        if line := self.readline():
            return line
        raise StopIteration

    def readline(self, size=-1, /):
        line = b""
        while len(line) != size and not line.endswith(b"\n") and (byte := self.read(1)):
            line += byte
        return line

    def writelines(self, lines, /):
        for line in lines:
            self.write(line)

class RawIOBase(IOBase):
    def read(self, size=-1, /):
        if size < 0:
            return self.readall()
        buffer = bytearray(size)
        count = self.readinto(buffer)
        return None if count is None else bytes(buffer[:count])

    def readall(self):
        return b"".join(iter(lambda: self.read(DEFAULT_BUFFER_SIZE), b""))

class BufferedIOBase(IOBase):
    read, write = map(_refusal, ("read", "write"))

    def readinto(self, buffer, /):
        with memoryview(buffer) as view, view.cast("B") as target:
            data = self.read(len(target))
            target[: len(data)] = data
        return len(data)

class TextIOBase(IOBase):
    read, readline, write = map(_refusal, ("read", "readline", "write"))
    encoding = errors = None

class _InMemory:
    _at = 0

    def readable(self): return not self._require_open()
    writable = seekable = readable

    def read(self, size=-1, /):
        self._require_open()
        data = self._export(self._value[self._at : None if size is None or size < 0 else self._at + size])
        self._at += len(data)
        return data

    def readline(self, size=-1, /):
        length = (self._value.find(self._newline, self._at) + 1 or len(self._value)) - self._at
        return self.read(length if size is None or size < 0 else min(size, length))

    def getvalue(self):
        self._require_open()
        return self._export(self._value)

    def seek(self, offset, whence=0, /):
        self._require_open()
        if offset < 0 and whence == 0:
            raise ValueError(f"{self._negative_seek} {offset}")
        self._at = max(0, offset + (0, self._at, len(self._value))[whence])
        return self._at

    def truncate(self, size=None, /):
        size = self.tell() if size is None else size
        self._replace(size, len(self._value), self._value[:0])
        return size

    def _put(self, data):
        self._require_open()
        start = min(self._at, len(self._value))
        self._replace(start, self._at + len(data), self._zero * (self._at - start) + data)
        self._at += len(data)
        return len(data)

    def __reduce__(self):
        return type(self), (self.getvalue(),), {"_at": self._at}

    def __repr__(self):
        return object.__repr__(self).replace("<io.", "<_io.")

class StringIO(_InMemory, TextIOBase):
    _value, _zero, _newline, _export, _negative_seek = "", "\0", "\n", str, "Negative seek position"

    def __init__(self, initial_value="", newline="\n"):
        if newline not in ("", "\n"):
            _host.unsupported("a StringIO that translates newlines")
        if not isinstance(initial_value, (str, type(None))):
            raise TypeError(f"initial_value must be str or None, not {type(initial_value).__name__}")
        self._value, self._at = initial_value or "", 0

    def _replace(self, start, end, text):
        self._value = self._value[:start] + text + self._value[end:]

    def write(self, text, /):
        if not isinstance(text, str):
            raise TypeError(f"string argument expected, got '{type(text).__name__}'")
        return self._put(text)

def _bytes_of(data):
    try:
        return bytes(memoryview(data))
    except TypeError:
        raise TypeError(f"a bytes-like object is required, not '{type(data).__name__}'") from None

class BytesIO(_InMemory, BufferedIOBase):
    _zero, _newline, _export, _negative_seek = b"\0", b"\n", bytes, "negative seek value"

    def __new__(cls, *args, **keywords):
        self = object.__new__(cls)
        self._value = bytearray()
        return self

    def __init__(self, initial_bytes=None):
        self._value, self._at = bytearray(b"" if initial_bytes is None else _bytes_of(initial_bytes)), 0

    def _replace(self, start, end, data): self._value[start:end] = data
    def write(self, data, /): return self._put(_bytes_of(data))
    def getbuffer(self): return memoryview(self._value)
    read1 = _InMemory.read

    def close(self):
        self._value.clear()
        super().close()
`;
