export const OS = String.raw`
import sys as _sys
import _portwright as _host
from posix import *
from posix import _exit
from abc import ABC as _ABC

name, sep, linesep, pathsep, curdir, pardir, extsep = "posix", "/", "\n", ":", ".", "..", "."
SEEK_SET, SEEK_CUR, SEEK_END = range(3)
error, environ = OSError, {}

class PathLike(_ABC):
    @classmethod
    def __subclasshook__(cls, other):
        return cls is PathLike and hasattr(other, "__fspath__") or NotImplemented

def getenv(key, default=None): return environ.get(key, default)
def getcwd(): return "/project"
def getpid(): return 1000
def cpu_count(): return 4
def close(fd): _host.file_close(fd)
def fdopen(fd, *args, **keywords): return open(fd, *args, **keywords)
def read(fd, length, /): return _host.file_read(fd, length)
def lseek(fd, position, whence, /): return _host.file_seek(fd, position, whence)

def write(fd, data, /):
    data = bytes(memoryview(data))
    if fd in (1, 2):
        return (_sys.__stdout__, _sys.__stderr__)[fd - 1].buffer.write(data)
    _host.file_write(fd, data)
    return len(data)

def fsencode(filename):
    path = fspath(filename)
    return path.encode("utf-8", "surrogateescape") if isinstance(path, str) else path

def fsdecode(filename):
    path = fspath(filename)
    return path.decode("utf-8", "surrogateescape") if isinstance(path, bytes) else path

import posixpath as path
_sys.modules["os.path"] = path
`;

export const POSIX_PATH = `
import os as _os
from _portwright import unsupported as _unsupported

sep = "/"

def _text(path):
    path = _os.fspath(path)
    return path if isinstance(path, str) else _unsupported("os.path over bytes")

def isabs(s): return _text(s).startswith("/")
def dirname(p): return split(p)[0]
def basename(p): return split(p)[1]
def abspath(path): return normpath(join(_os.getcwd(), path))

realpath = abspath

def join(a, *p):
    path = _text(a)
    for part in map(_text, p):
        path = part if isabs(part) else path + "/" * (path[-1:] not in "/") + part
    return path

def split(p):
    head, slash, tail = _text(p).rpartition("/")
    return head.rstrip("/") or head + slash, tail

def splitext(p):
    path = _text(p)
    stem, dot, extension = basename(path).lstrip(".").rpartition(".")
    return (path[: -len(extension) - 1], dot + extension) if dot else (path, "")

def normpath(path):
    kept = []
    for part in _text(path).split("/"):
        if part == ".." and (kept and kept[-1] != ".." or isabs(path)):
            del kept[-1:]
        elif part not in ("", "."):
            kept.append(part)
    return "/" * isabs(path) + "/".join(kept) or "."

def getsize(filename):
    with open(filename, "rb") as file:
        return file.seek(0, 2)

def isfile(path):
    try:
        return getsize(path) >= 0
    except FileNotFoundError:
        return False

def isdir(s):
    if _text(s) in (".", "/tmp") or "tmpdir" in basename(s):
        return True
    # This stops the run unless the path is one of the run's own files.
    isfile(s)
    return False

def exists(path):
    return isdir(path) or isfile(path)
`;
