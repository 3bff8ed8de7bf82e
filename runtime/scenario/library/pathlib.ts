export const PATHLIB = `
import os as _os

class PurePath:
    def __new__(cls, *segments):
        self = object.__new__({PurePath: PurePosixPath, Path: PosixPath}.get(cls, cls))
        text = _os.path.join("", *segments)
        self.parts = ("/",) * text.startswith("/") + tuple([part for part in text.split("/") if part not in ("", ".")])
        return self

    def __str__(self): return _os.path.join("", *self.parts) or "."
    __fspath__ = as_posix = __str__
    def __bytes__(self): return _os.fsencode(self)
    def __repr__(self): return f"{type(self).__name__}({str(self)!r})"
    def __reduce__(self): return type(self), self.parts
    def __hash__(self): return hash(self.parts)
    def __eq__(self, other): return self.parts == other.parts if isinstance(other, PurePath) else NotImplemented
    def __lt__(self, other): return self.parts < other.parts if isinstance(other, PurePath) else NotImplemented
    def joinpath(self, *segments): return type(self)(self, *segments)
    def __truediv__(self, other): return self.joinpath(other)
    def __rtruediv__(self, other): return type(self)(other, self)
    def is_absolute(self): return self.parts[:1] == ("/",)
    def with_name(self, name): return self.parent / name
    def with_suffix(self, suffix): return self.with_name(self.stem + suffix)
    name = property(lambda self: _os.path.basename(self) if self.parts else "")
    stem = property(lambda self: _os.path.splitext(self.name)[0])
    suffix = property(lambda self: _os.path.splitext(self.name)[1])
    parent = property(lambda self: type(self)(_os.path.dirname(self)))
    parents = property(lambda self: (self.parent, *self.parent.parents) if self.name else ())

class PurePosixPath(PurePath):
    pass

class Path(PurePath):
    @classmethod
    def cwd(cls): return cls(_os.getcwd())
    def resolve(self): return type(self)(_os.path.abspath(self))
    def absolute(self): return self.cwd() / self
    def exists(self): return _os.path.exists(self)
    def is_file(self): return _os.path.isfile(self)
    def unlink(self): _os.remove(self)
    def open(self, mode="r", **options): return open(self, mode, **options)

    def _use(self, mode, *data, **options):
        with open(self, mode, **options) as file:
            return file.write(*data) if data else file.read()

    def read_bytes(self): return self._use("rb")
    def read_text(self, encoding=None): return self._use("r", encoding=encoding)
    def write_bytes(self, data): return self._use("wb", data)
    def write_text(self, data, encoding=None): return self._use("w", data, encoding=encoding)

class PosixPath(Path, PurePosixPath):
    pass
`;

export const TEMPFILE = `
import os as _os
import _portwright as _host

_made = 0

def gettempdir():
    return "/tmp"

def mktemp(suffix="", prefix="tmp", dir=None):
    global _made
    _made += 1
    return _os.path.join(dir or "/tmp", f"{prefix or 'tmp'}{_made:08}{suffix or ''}")

def mkstemp(suffix=None, prefix=None, dir=None):
    path = mktemp(suffix, prefix, dir)
    return _host.file_open(path, "w+"), path

def mkdtemp(suffix=None, prefix=None):
    # The C library takes a folder with such a name to be there.
    return mktemp(suffix, (prefix or "") + "tmpdir")

class TemporaryDirectory:
    def __init__(self, suffix=None, prefix=None): self.name = mkdtemp(suffix, prefix)
    def __enter__(self): return self.name
    def cleanup(self, *failure): pass
    __exit__ = cleanup

def NamedTemporaryFile(mode="w+b", *, encoding=None, suffix=None, prefix=None, dir=None, delete=True):
    path = mktemp(suffix, prefix, dir)
    open(path, "w").close()
    file = open(path, mode, encoding=encoding)
    file._is_temporary = delete
    return file

TemporaryFile = NamedTemporaryFile
`;
