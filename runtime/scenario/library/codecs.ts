// The registries of codecs and error handlers, and the classes that code in pieces.
const CLASSES = `
class CodecInfo(tuple):
    _is_text_encoding = True

    def __new__(cls, encode, decode, streamreader=None, streamwriter=None, incrementalencoder=None,
                incrementaldecoder=None, name=None, *, _is_text_encoding=True):
        self = tuple.__new__(cls, (encode, decode, streamreader, streamwriter))
        self.encode, self.decode, self.streamreader, self.streamwriter = self
        self.incrementalencoder, self.incrementaldecoder = incrementalencoder, incrementaldecoder
        self.name, self._is_text_encoding = name, _is_text_encoding
        return self

class Codec:
    def encode(self, input, errors="strict"):
        raise NotImplementedError

    decode = encode

class _Incremental:
    def __init__(self, errors="strict"):
        self.errors = errors
        self.reset()

    def reset(self):
        pass

class IncrementalEncoder(_Incremental):
    def encode(self, input, final=False):
        raise NotImplementedError

class IncrementalDecoder(_Incremental):
    def decode(self, input, final=False):
        raise NotImplementedError

class BufferedIncrementalDecoder(IncrementalDecoder):
    def reset(self):
        self.buffer = b""

    def decode(self, input, final=False):
        data = self.buffer + input
        text, used = self._buffer_decode(data, self.errors, final)
        self.buffer = data[used:]
        return text

class _Stream(Codec):
    def __init__(self, stream, errors="strict"):
        self.stream, self.errors = stream, errors

    def __getattr__(self, name):
        return getattr(self.stream, name)

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.stream.close()

class StreamWriter(_Stream):
    def write(self, text):
        self.stream.write(self.encode(text, self.errors)[0])

    def writelines(self, lines):
        self.write("".join(lines))

class StreamReader(_Stream):
    _bytes, _text = b"", ""

    def read(self, size=-1, chars=-1):
        wanted = size if chars < 0 else chars
        while wanted < 0 or len(self._text) < wanted:
            more = self.stream.read() if size < 0 else self.stream.read(size)
            data = self._bytes + more
            text, used = self.decode(data, self.errors) if data else ("", 0)
            self._bytes, self._text = data[used:], self._text + text
            if not more:
                break
        text = self._text if wanted < 0 else self._text[:wanted]
        self._text = self._text[len(text) :]
        return text

    def readline(self):
        line, *rest = self.read().splitlines(True) or [""]
        self._text = "".join(rest)
        return line

    def readlines(self):
        return self.read().splitlines(True)

    def __iter__(self):
        return iter(self.readline, "")
`;

const BUILT_IN = String.raw`
BOM_UTF8 = b"\xef\xbb\xbf"
BOM = BOM_LE = BOM_UTF16 = BOM_UTF16_LE = b"\xff\xfe"
BOM_BE = BOM_UTF16_BE = b"\xfe\xff"
BOM_UTF32 = BOM_UTF32_LE = b"\xff\xfe\0\0"
BOM_UTF32_BE = b"\0\0\xfe\xff"

# For the codecs that start with a mark: each mark, and the codec of what follows it. The first is the one written.
_MARKS = {
    "utf-8-sig": [(BOM_UTF8, "utf-8")],
    "utf-16": [(BOM_LE, "utf-16-le"), (BOM_BE, "utf-16-be")],
    "utf-32": [(BOM_UTF32_LE, "utf-32-le"), (BOM_UTF32_BE, "utf-32-be")],
}

def _resume(errors, error, kinds, complaint):
    answer = lookup_error(errors)(error)
    if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[0], kinds)):
        raise TypeError(complaint)
    at = answer[1] + len(error.object) if answer[1] < 0 else answer[1]
    if not 0 <= at <= len(error.object):
        raise IndexError(f"position {at} from error handler out of bounds")
    return answer[0], at

def _encode(name, text, errors):
    if errors in _BUILTIN_HANDLERS:
        return str.encode(text, name, errors)
    mark, plain = _MARKS.get(name, [(b"", name)])[0]
    pieces, at = [mark], 0
    while True:
        try:
            return b"".join(pieces) + text[at:].encode(plain)
        except UnicodeEncodeError as failure:
            label = name if name in ("utf-16", "utf-32") else failure.encoding
            error = UnicodeEncodeError(label, text, at + failure.start, at + failure.end, failure.reason)
        pieces.append(text[at : error.start].encode(plain))
        piece, at = _resume(errors, error, (str, bytes), "encoding error handler must return (str/bytes, int) tuple")
        if isinstance(piece, str) and max(piece, default="") > ("\xff" if plain == "iso8859-1" else "\x7f"):
            raise error
        pieces.append(piece if isinstance(piece, bytes) else piece.encode(plain))

def _after_mark(name, data):
    marks = _MARKS.get(name, [(b"", name)])
    return next(((plain, len(mark)) for mark, plain in marks if data.startswith(mark)), (marks[0][1], 0))

def _decode(name, data, errors, final):
    data = bytes(memoryview(data))
    (plain, at), pieces = _after_mark(name, data), []
    while True:
        try:
            return "".join(pieces) + data[at:].decode(plain), len(data)
        except UnicodeDecodeError as failure:
            error = UnicodeDecodeError(failure.encoding, data, at + failure.start, at + failure.end, failure.reason)
        pieces.append(data[at : error.start].decode(plain))
        if not final and error.reason in ("unexpected end of data", "truncated data"):
            return "".join(pieces), error.start
        if errors in ("surrogateescape", "surrogatepass"):
            whole = len(data) if final or errors == "surrogatepass" else error.end
            piece, at = data[error.start : whole].decode(plain, errors), whole
        else:
            piece, at = _resume(errors, error, str, "decoding error handler must return (str, int) tuple")
        pieces.append(piece)

def _builtin_info(name):
    def encode(text, errors="strict", /):
        if not isinstance(text, str):
            function = name.replace("iso8859", "latin").replace("-", "_")
            raise TypeError(f"{function}_encode() argument 1 must be str, not {type(text).__name__}")
        return _encode(name, text, errors or "strict"), len(text)

    def decode(data, errors="strict", /):
        try:
            memoryview(data).release()
        except TypeError:
            raise TypeError(f"a bytes-like object is required, not '{type(data).__name__}'") from None
        return _decode(name, data, errors or "strict", True)

    # The mark comes once, before the first piece.
    def encode_piece(self, text, errors="strict"):
        data = _encode(self._codec, text, errors)
        self._codec = _after_mark(self._codec, data)[0]
        return data, len(text)

    def decode_piece(self, data, errors="strict", final=False):
        text, used = _decode(self._codec, data, errors, final)
        if used:
            self._codec = _after_mark(self._codec, data)[0]
        return text, used

    def subclass(label, base, **methods):
        def reset(self):
            self._codec, self.buffer = name, b""

        return type(label, (base,), dict(methods, reset=reset, _codec=name))

    def encode_next(self, input, final=False):
        return encode_piece(self, input, self.errors)[0]

    return CodecInfo(
        encode,
        decode,
        subclass("StreamReader", StreamReader, decode=decode_piece),
        subclass("StreamWriter", StreamWriter, encode=encode_piece),
        subclass("IncrementalEncoder", IncrementalEncoder, encode=encode_next),
        subclass("IncrementalDecoder", BufferedIncrementalDecoder, _buffer_decode=decode_piece),
        name,
    )
`;

/** The codecs that the object layer hands over by name. */
const FURTHER = String.raw`
def _escapes(name):
    raw = name.startswith("raw")
    return CodecInfo(
        lambda text, errors="strict": (_escape(text, raw), len(text)),
        lambda data, errors="strict": (_unescape(data.encode() if isinstance(data, str) else data, errors, raw), len(data)),
        name=name,
    )

# It is Latin-1 but for the bytes from 0x80 to 0x9F, five of which mean nothing.
_CP1252 = dict(zip(range(256), map(chr, range(256))))
_CP1252.update(zip(range(0x80, 0xA0), "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ"))
_CP1252 = {byte: character for byte, character in _CP1252.items() if character != "\0" or byte == 0}
_UNMAPPED = "character maps to <undefined>"

def _encode_cp1252(text, errors="strict"):
    table, data, at = {character: byte for byte, character in _CP1252.items()}, bytearray(), 0
    while at < len(text):
        if text[at] in table:
            data.append(table[text[at]])
            at += 1
            continue
        end = next((index for index in range(at, len(text)) if text[index] in table), len(text))
        piece, at = lookup_error(errors)(UnicodeEncodeError("charmap", text, at, end, _UNMAPPED))
        data += piece if isinstance(piece, bytes) else _encode_cp1252(piece)[0]
    return bytes(data), len(text)

def _decode_cp1252(data, errors="strict"):
    data, pieces, at = bytes(data), [], 0
    while at < len(data):
        known = _CP1252.get(data[at])
        piece, at = (known, at + 1) if known else lookup_error(errors)(UnicodeDecodeError("charmap", data, at, at + 1, _UNMAPPED))
        pieces.append(piece)
    return "".join(pieces), len(data)

_FURTHER = {name.replace("-", "_"): _escapes(name) for name in ("unicode-escape", "raw-unicode-escape")}
_FURTHER["cp1252"] = _FURTHER["windows_1252"] = CodecInfo(_encode_cp1252, _decode_cp1252, name="cp1252")
`;

const REGISTRIES = `
_handlers = {name[: -len("_errors")]: value for name, value in globals().items() if name.endswith("_errors")}
_BUILTIN_HANDLERS = {*_handlers, "surrogateescape", "surrogatepass"}
_searchers, _found = [], {}

def register_error(name, handler, /):
    if not callable(handler):
        raise TypeError("handler must be callable")
    if name in _BUILTIN_HANDLERS:
        _unsupported(f"replacing the error handler {name!r}")
    _handlers[name] = handler

def lookup_error(name, /):
    if name in _handlers:
        return _handlers[name]
    if name in _BUILTIN_HANDLERS:
        _unsupported(f"the error handler {name!r} as an object")
    raise LookupError(f"unknown error handler name '{name}'")

def register(search_function, /):
    if not callable(search_function):
        raise TypeError("argument must be callable")
    _searchers.append(search_function)

def unregister(search_function, /):
    if search_function in _searchers:
        _searchers.remove(search_function)
        _found.clear()

def _normalise(encoding):
    if _sys.version_info >= (3, 15):
        return encoding.lower().replace(" ", "-")
    kept = [each if each == "." or each.isascii() and each.isalnum() else " " for each in encoding.lower()]
    return "_".join("".join(kept).split())

def _search(key, encoding):
    for searcher in _searchers:
        info = searcher(key)
        if info is None:
            continue
        if not (isinstance(info, tuple) and len(info) == 4):
            raise TypeError("codec search functions must return 4-tuples")
        return info
    raise LookupError(f"unknown encoding: {encoding}")

def _further(encoding):
    return _FURTHER.get(encoding.lower().replace("-", "_"))

def lookup(encoding, /):
    if isinstance(encoding, str) and _further(encoding):
        return _further(encoding)
    name = _builtin_name(encoding)
    key = name or _normalise(encoding)
    if key not in _found:
        _found[key] = _builtin_info(name.replace("latin", "iso8859")) if name else _search(key, encoding)
    return _found[key]

def _run(action, info, value, encoding, errors):
    try:
        answer = info[action == "decoding"](value, *errors)
    except Exception as error:
        context = f"{action} with '{encoding}' codec failed"
        if _sys.version_info >= (3, 12):
            error.add_note(context)
        elif len(error.args) < 2 and not isinstance(error, OSError) and all(type(each) is str for each in error.args):
            raise type(error)(f"{context} ({type(error).__name__}: {error})") from error
        raise
    if not (isinstance(answer, tuple) and len(answer) == 2):
        shape = "encoder must return a tuple (object, integer)"
        raise TypeError(shape if action == "encoding" else "decoder must return a tuple (object,integer)")
    return answer[0]

def encode(obj, encoding="utf-8", errors=None):
    return _run("encoding", lookup(encoding), obj, encoding, [errors] if errors else [])

def decode(obj, encoding="utf-8", errors=None):
    return _run("decoding", lookup(encoding), obj, encoding, [errors] if errors else [])

def _convert_text(function, value, encoding, errors, wanted):
    advice = f"use codecs.{function.__name__}() to"
    if not getattr(lookup(encoding), "_is_text_encoding", True):
        raise LookupError(f"'{encoding}' is not a text encoding; {advice} handle arbitrary codecs")
    result = function(value, encoding, errors != "strict" and errors)
    if isinstance(result, wanted):
        return result
    verb = function.__name__
    given = f"'{encoding}' {verb}r returned '{type(result).__name__}' instead of '{wanted.__name__}'"
    raise TypeError(f"{given}; {advice} {verb} to arbitrary types")

# What str.encode and bytes.decode come to, for a codec or handler that is not built in.
def _encode_text(text, encoding, errors):
    if _further(encoding):
        return _further(encoding).encode(text, errors)[0]
    if _builtin_name(encoding):
        return _encode(lookup(encoding).name, text, errors)
    return _convert_text(encode, text, encoding, errors, bytes)

def _decode_text(data, encoding, errors):
    if _further(encoding):
        return _further(encoding).decode(data, errors)[0]
    if _builtin_name(encoding):
        return _decode(lookup(encoding).name, data, errors, True)[0]
    return _convert_text(decode, memoryview(data), encoding, errors, str)

def _part(index):
    return lambda encoding: lookup(encoding)[index]

getencoder, getdecoder, getreader, getwriter = map(_part, range(4))

def _incremental(attribute):
    def get(encoding):
        found = getattr(lookup(encoding), attribute)
        if found is None:
            raise LookupError(encoding)
        return found

    return get

getincrementalencoder, getincrementaldecoder = map(_incremental, ("incrementalencoder", "incrementaldecoder"))
`;

export const CODECS = `
import sys as _sys
from _codecs import *
from _codecs import _builtin_name, _escape, _unescape
from _portwright import unsupported as _unsupported

${CLASSES}${BUILT_IN}${FURTHER}${REGISTRIES}`;
