/** The part of `io` that `open` needs. */
export const FILES = String.raw`
import _portwright as _host
import os as _os
import sys as _sys

SEEK_SET, SEEK_CUR, SEEK_END = range(3)
_ALL = 2**40
_BLOCK = 4096

class _File(IOBase):
    closed, _is_temporary, _owns_descriptor = True, False, True

    def __init__(self, descriptor, name, mode):
        self._descriptor, self.name, self.mode, self.closed = descriptor, name, mode, False
        self._unwritten = b""

    def _require(self, ability=None):
        if self.closed:
            raise ValueError("I/O operation on closed file.")
        return ability is None or "+" in self.mode or any(letter in self.mode for letter in ability)

    def readable(self):
        return self._require("r")

    def writable(self):
        return self._require("wax")

    def seekable(self):
        return self._require()

    def isatty(self):
        return not self._require()

    def fileno(self):
        if self.closed:
            raise ValueError("I/O operation on closed file")
        return self._descriptor

    def _put(self, data):
        self._unwritten += data
        if len(self._unwritten) > self._capacity:
            self.flush()

    def flush(self):
        self._require()
        if self._unwritten:
            _host.file_write(self._descriptor, self._unwritten)
            self._unwritten = b""

    def _take(self, size, *until):
        self.flush()
        return _host.file_read(self._descriptor, _ALL if size is None or size < 0 else size, *until)

    def seek(self, offset, whence=0, /):
        self.flush()
        if whence not in (0, 1, 2):
            _host.unsupported(f"seek(…, {whence})")
        return _host.file_seek(self._descriptor, offset, whence)

    def tell(self):
        self._require()
        return _host.file_seek(self._descriptor, 0, 1) + len(self._unwritten)

    def truncate(self, size=None, /):
        _host.unsupported("truncate() of a file")

    def close(self):
        if not self.closed:
            self.flush()
            self.closed = True
            if self._owns_descriptor:
                _host.file_close(self._descriptor)
            if self._is_temporary:
                _os.remove(self.name)

    def __del__(self):
        self.close()

    def __reduce_ex__(self, protocol):
        _host.unsupported("pickling a file")

class _Binary(_File, BufferedIOBase):
    _capacity = _BLOCK

    def _allow(self, action, ability):
        if self.closed:
            raise ValueError(f"{action} {'to' if action == 'write' else 'of'} closed file")
        if not self._require(ability):
            raise UnsupportedOperation(action)

    def read(self, size=-1, /):
        self._allow("read", "r")
        return self._take(size)

    def readline(self, size=-1, /):
        self._allow("readline", "r")
        return self._take(size, 10)

    def write(self, data, /):
        self._allow("write", "wax")
        data = _bytes_of(data)
        self._put(data)
        return len(data)

    def __repr__(self):
        return f"<_io.{type(self).__name__} name={self.name!r}>"

class BufferedReader(_Binary):
    pass

class BufferedWriter(_Binary):
    pass

class BufferedRandom(_Binary):
    pass

class TextIOWrapper(_File, TextIOBase):
    _capacity = 2 * _BLOCK
    _unread = ""

    def __init__(self, *args, **keywords):
        _host.unsupported("io.TextIOWrapper(…)")

    def _fill(self):
        if not self.readable():
            raise UnsupportedOperation("not readable")
        text = self._take(-1).decode(self.encoding, self.errors)
        if "\r" in text and self._newline == "":
            _host.unsupported("reading a carriage return with newline=''")
        self._unread += text.replace("\r\n", "\n").replace("\r", "\n") if self._newline is None else text

    def read(self, size=-1, /):
        self._fill()
        text = self._unread if size is None or size < 0 else self._unread[:size]
        self._unread = self._unread[len(text) :]
        return text

    def readline(self, size=-1, /):
        self._fill()
        length = self._unread.find("\n") + 1 or len(self._unread)
        return self.read(length if size < 0 else min(size, length))

    def write(self, text, /):
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if not self.writable():
            raise UnsupportedOperation("not writable")
        self._require_no_unread("write")
        self._put(text.encode(self.encoding, self.errors))
        return len(text)

    def _require_no_unread(self, action):
        if self._unread:
            _host.unsupported(f"{action}() in a text file that is partly read")

    def tell(self):
        self._require_no_unread("tell")
        self.flush()
        return super().tell()

    def seek(self, offset, whence=0, /):
        if whence == 1 or offset < 0 or offset and whence:
            _host.unsupported("a relative seek() in a text file")
        self._unread = ""
        return super().seek(offset, whence)

    def __repr__(self):
        return f"<_io.TextIOWrapper name={self.name!r} mode={self.mode!r} encoding={self.encoding!r}>"

def open(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, closefd=True, opener=None):
    if isinstance(file, bytes) or file in (0, 1, 2) or buffering != -1 or opener or newline not in (None, "", "\n"):
        _host.unsupported("open() of a standard stream or bytes, or with buffering, opener or that newline")
    file = file if isinstance(file, int) else _os.fspath(file)
    if len(set(mode)) != len(mode) or set(mode) - set("rwaxbt+"):
        raise ValueError(f"invalid mode: {mode!r}")
    access = "".join([letter for letter in "rwax" if letter in mode])
    binary, update = "b" in mode, "+" * ("+" in mode)
    if len(access) != 1 or binary and ("t" in mode or (encoding, errors, newline) != (None, None, None)):
        _host.unsupported(f"open() with the mode {mode!r} and these options")
    if (encoding or "utf8").lower().replace("-", "").replace("_", "") not in ("utf8", "ascii", "latin1"):
        _host.unsupported(f"a file in {encoding}")
    descriptor = file if isinstance(file, int) else _host.file_open(file, access.replace("x", "wx") + update)
    if access == "a":
        _host.file_seek(descriptor, 0, 2)
    if binary:
        cls = BufferedRandom if update else BufferedReader if access == "r" else BufferedWriter
        opened = cls(descriptor, file, ("r" if update and access == "w" else access) + "b" + update)
    else:
        opened = object.__new__(TextIOWrapper)
        _File.__init__(opened, descriptor, file, mode)
        default = "utf-8" if _sys.version_info >= (3, 15) else "UTF-8"
        opened.encoding, opened.errors, opened._newline = encoding or default, errors or "strict", newline
    opened._owns_descriptor = closefd
    return opened
`;
