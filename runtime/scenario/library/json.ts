export const JSON_MODULE = String.raw`
import sys as _sys
from _portwright import unsupported as _unsupported

_ESCAPES = dict(zip('"\\\b\f\n\r\t', '"\\bfnrt'))
_UNESCAPES = {"/": "/", **{letter: character for character, letter in _ESCAPES.items()}}
_WORDS = {"null": None, "true": True, "false": False, "NaN": float("nan"), "Infinity": float("inf"), "-Infinity": float("-inf")}

class JSONDecodeError(ValueError):
    __module__ = "json.decoder"

    def __init__(self, msg, doc, pos):
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno, self.colno = len(doc[:pos].split("\n")), len(doc[:pos].split("\n")[-1]) + 1
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")

def _escape(character, ensure_ascii):
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    point = ord(character)
    if point >= 32 and (point < 127 or not ensure_ascii):
        return character
    units = [point] if point < 0x10000 else [0xD7C0 + (point >> 10), 0xDC00 + point % 1024]
    return "".join(["\\u%04x" % unit for unit in units])

class _Writer:
    def quote(self, text):
        return '"' + "".join([_escape(character, self.ensure_ascii) for character in str.__iter__(text)]) + '"'

    def scalar(self, value):
        if value is None or value is True or value is False:
            return "null" if value is None else "true" if value else "false"
        if isinstance(value, int):
            return int.__repr__(value)
        if isinstance(value, float):
            text = float.__repr__(value)
            if text[-1] in "fn" and not self.allow_nan:
                detail = f": {value!r}" if self.indent is not None or _sys.version_info >= (3, 12) else ""
                raise ValueError("Out of range float values are not JSON compliant" + detail)
            return text.replace("nan", "NaN").replace("inf", "Infinity")

    def members(self, mapping, depth):
        parts = []
        for key, value in sorted(mapping.items()) if self.sort_keys else list(mapping.items()):
            name = key if isinstance(key, str) else self.scalar(key)
            if name is not None:
                parts.append(self.quote(name) + self.colon + self.write(value, depth))
            elif not self.skipkeys:
                raise TypeError(f"keys must be str, int, float, bool or None, not {type(key).__name__}")
        return parts

    def enclose(self, brackets, parts, depth):
        if self.indent is None or not parts:
            return brackets[0] + self.comma.join(parts) + brackets[1]
        outer = "\n" + self.indent * depth
        inner = outer + self.indent
        return brackets[0] + inner + (self.comma + inner).join(parts) + outer + brackets[1]

    def write(self, value, depth):
        text = self.quote(value) if isinstance(value, str) else self.scalar(value)
        if text is not None:
            return text
        if id(value) in self.entered:
            raise ValueError("Circular reference detected")
        self.entered.add(id(value))
        if isinstance(value, dict):
            text = self.enclose("{}", self.members(value, depth + 1), depth)
        elif isinstance(value, (list, tuple)):
            text = self.enclose("[]", [self.write(item, depth + 1) for item in value], depth)
        else:
            text = self.write(self.default(value), depth)
        self.entered.remove(id(value))
        return text

class JSONEncoder:
    __module__ = "json.encoder"

    def __init__(self, *, default=None, **options):
        self._options = options
        if default is not None:
            self.default = default

    def default(self, o):
        raise TypeError(f"Object of type {o.__class__.__name__} is not JSON serializable")

    def encode(self, o):
        return _encode(o, default=self.default, **self._options)

def dumps(obj, *, cls=None, **options):
    return (cls or JSONEncoder)(**options).encode(obj)

def _encode(obj, *, default, skipkeys=False, ensure_ascii=True, allow_nan=True, indent=None, separators=None, sort_keys=False):
    writer = _Writer()
    writer.skipkeys, writer.ensure_ascii, writer.allow_nan = skipkeys, ensure_ascii, allow_nan
    writer.default, writer.sort_keys, writer.entered = default, sort_keys, set()
    writer.indent = " " * indent if isinstance(indent, int) else indent
    writer.comma, writer.colon = separators or (", " if indent is None else ",", ": ")
    return writer.write(obj, 0)

def dump(obj, fp, **options):
    fp.write(dumps(obj, **options))

class _Reader:
    def __init__(self, text, object_hook, object_pairs_hook):
        self.text, self.at, self.object_hook, self.object_pairs_hook = text, 0, object_hook, object_pairs_hook

    def fail(self, message, at=None):
        raise JSONDecodeError(message, self.text, self.at if at is None else at)

    def span(self, at, characters):
        while at < len(self.text) and self.text[at] in characters:
            at += 1
        return at

    def accept(self, token):
        self.at = self.span(self.at, " \t\n\r")
        found = self.text.startswith(token, self.at)
        self.at += len(token) * found
        return found

    def unit(self):
        if self.span(self.at + 2, "0123456789abcdefABCDEF") < self.at + 6:
            self.fail("Invalid \\uXXXX escape", self.at + 1)
        self.at += 6
        return int(self.text[self.at - 4 : self.at], 16)

    def escape(self):
        letter = self.text[self.at + 1]
        if letter != "u":
            if letter not in _UNESCAPES:
                self.fail("Invalid \\escape")
            self.at += 2
            return _UNESCAPES[letter]
        point = self.unit()
        if point >> 10 == 0x36 and self.text.startswith("\\u", self.at):
            low = self.unit()
            if low >> 10 == 0x37:
                return chr((point - 0xD7C0 << 10) + low % 1024)
            self.at -= 6
        return chr(point)

    def string(self):
        start, parts = self.at - 1, []
        while (character := self.text[self.at : self.at + 1]) != '"':
            if self.text[self.at : self.at + 2] in ("", "\\"):
                self.fail("Unterminated string starting at", start)
            if character < " ":
                self.fail("Invalid control character at")
            parts.append(self.escape() if character == "\\" else character)
            self.at += character != "\\"
        self.at += 1
        return "".join(parts)

    def digits_after(self, at, *prefixes):
        for prefix in prefixes:
            end = self.span(at + len(prefix), "0123456789")
            if self.text.startswith(prefix, at) and end > at + len(prefix):
                return end
        return at

    def number(self):
        start = self.at
        first = start + self.text.startswith("-", start)
        whole = first + 1 if self.text.startswith("0", first) else self.digits_after(first, "")
        if whole == first:
            self.fail("Expecting value")
        self.at = self.digits_after(self.digits_after(whole, "."), "e", "E", "e+", "E+", "e-", "E-")
        return (self.parse_int if self.at == whole else self.parse_float)(self.text[start : self.at])

    def member(self):
        if not self.accept('"'):
            self.fail("Expecting property name enclosed in double quotes")
        key = self.string()
        if not self.accept(":"):
            self.fail("Expecting ':' delimiter")
        return key, self.value()

    def items(self, read, closer, what):
        items = []
        while not self.accept(closer):
            if items and not self.accept(","):
                self.fail("Expecting ',' delimiter")
            comma = self.at - 1
            if _sys.version_info >= (3, 13) and self.accept(closer):
                self.fail(f"Illegal trailing comma before end of {what}", comma)
            items.append(read())
        return items

    def value(self):
        if self.accept('"'):
            return self.string()
        if self.accept("["):
            return self.items(self.value, "]", "array")
        if self.accept("{"):
            pairs = self.items(self.member, "}", "object")
            if self.object_pairs_hook:
                return self.object_pairs_hook(pairs)
            return self.object_hook(dict(pairs)) if self.object_hook else dict(pairs)
        for word in _WORDS:
            if self.text.startswith(word, self.at):
                self.at += len(word)
                return _WORDS[word]
        return self.number()

def loads(s, *, object_hook=None, object_pairs_hook=None, parse_float=None, parse_int=None):
    if isinstance(s, (bytes, bytearray)):
        if 0 in s[:4] or s[:1] >= b"\xef":
            _unsupported("json.loads of bytes that are not plain UTF-8")
        s = s.decode("utf-8", "surrogatepass")
    if not isinstance(s, str):
        raise TypeError(f"the JSON object must be str, bytes or bytearray, not {type(s).__name__}")
    reader = _Reader(s, object_hook, object_pairs_hook)
    reader.parse_int, reader.parse_float = parse_int or int, parse_float or float
    if s.startswith("\ufeff"):
        reader.fail("Unexpected UTF-8 BOM (decode using utf-8-sig)")
    value = reader.value()
    reader.accept("")
    if reader.at < len(s):
        reader.fail("Extra data")
    return value

def load(fp, **options):
    return loads(fp.read(), **options)
`;
