export const STRUCT = `
from _portwright import struct_pack, struct_size, struct_unpack

class error(Exception):
    pass

def _checked(function, *args):
    try:
        return function(*args)
    except ValueError as refusal:
        raise error(*refusal.args) from None

def calcsize(format, /):
    return _checked(struct_size, format)

def pack(format, /, *values):
    return _checked(struct_pack, format, values)

def unpack(format, buffer, /):
    return _checked(struct_unpack, format, buffer)

def _window(format, buffer, offset, action):
    size, view = calcsize(format), memoryview(buffer).cast("B")
    start = offset + len(view) if offset < 0 else offset
    if start < 0 or start + size > len(view):
        raise error(
            f"{action}_{'into' if action == 'pack' else 'from'} requires a buffer of at least {start + size} bytes for "
            f"{action}ing {size} bytes at offset {start} (actual buffer size is {len(view)})"
        )
    return view[start : start + size]

def unpack_from(format, /, buffer, offset=0):
    return unpack(format, _window(format, buffer, offset, "unpack"))

def pack_into(format, buffer, offset, /, *values):
    _window(format, buffer, offset, "pack")[:] = pack(format, *values)

def iter_unpack(format, buffer, /):
    size, length = calcsize(format), memoryview(buffer).nbytes
    if length % size:
        raise error(f"iterative unpacking requires a buffer of a multiple of {size} bytes")
    return (unpack_from(format, buffer, offset) for offset in range(0, length, size))

class Struct:
    def __init__(self, format):
        self.format, self.size = format, calcsize(format)

for _function in (pack, unpack, unpack_from, pack_into, iter_unpack):
    setattr(Struct, _function.__name__, lambda self, *args, _run=_function, **more: _run(self.format, *args, **more))
`;
