export const RE = String.raw`
from _portwright import Program

NOFLAG = 0
I = IGNORECASE = 2
M = MULTILINE = 8
S = DOTALL = 16
U = UNICODE = 32
X = VERBOSE = 64
A = ASCII = 256
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "a": "\a", "b": "\b", "\\": "\\"}

class error(Exception):
    pass

def _sliceable(subject):
    return subject if isinstance(subject, (str, bytes)) else bytes(memoryview(subject))

class Match:
    def __init__(self, pattern, string, marks):
        self.re, self.string, self._marks = pattern, string, marks

    def span(self, group=0):
        number = self.re.groupindex.get(group, group)
        if number not in range(self.re.groups + 1):
            raise IndexError("no such group")
        return self._marks[2 * number : 2 * number + 2]

    @property
    def lastindex(self):
        ends = [self.end(number + 1) for number in range(self.re.groups)]
        return ends.index(max(ends)) + 1 if max(ends, default=-1) >= 0 else None

    lastgroup = property(lambda self: {number: name for name, number in self.re.groupindex.items()}.get(self.lastindex))

    def start(self, group=0):
        return self.span(group)[0]

    def end(self, group=0):
        return self.span(group)[1]

    def __getitem__(self, group, default=None):
        start, end = self.span(group)
        return default if start < 0 else _sliceable(self.string)[start:end]

    def group(self, first=0, *others):
        return tuple([self[group] for group in (first, *others)]) if others else self[first]

    def groups(self, default=None):
        return tuple([self.__getitem__(number + 1, default) for number in range(self.re.groups)])

    def groupdict(self, default=None):
        return {name: self.__getitem__(name, default) for name in self.re.groupindex}

    def expand(self, template):
        if not isinstance(template, str):
            as_text = Match(self.re, _sliceable(self.string).decode("latin-1"), self._marks)
            return as_text.expand(template.decode("latin-1")).encode("latin-1")

        def replace(found):
            group = found[1] or found[2]
            if group:
                return self.__getitem__(int(group) if group.isdigit() else group, "")
            if found[3].isalpha() and found[3] not in _ESCAPES:
                raise error(f"bad escape {found[0]} at position {found.start()}")
            return _ESCAPES.get(found[3], found[0])
        return sub(r"\\(?:([1-9]\d?)|g<(\w+)>|(.))", replace, template) if "\\" in template else template

    def __repr__(self):
        return f"<re.Match object; span={self.span()}, match={repr(self[0])[:50]}>"

class Pattern:
    def __init__(self, pattern, flags):
        self.pattern, self._flags = pattern, flags
        self.flags = flags | (U if isinstance(pattern, str) and not flags & A else 0)
        try:
            self._program = Program(pattern, flags)
        except ValueError as invalid:
            raise error(*invalid.args) from None
        self.groups, self.groupindex = self._program.groups()

    def _run(self, string, start, end, mode):
        marks = self._program.run(string, start, end, mode)
        return marks and Match(self, string, marks)

    def match(self, string, pos=0, endpos=None):
        return self._run(string, pos, endpos, "match")

    def fullmatch(self, string, pos=0, endpos=None):
        return self._run(string, pos, endpos, "fullmatch")

    def search(self, string, pos=0, endpos=None):
        return self._run(string, pos, endpos, "search")

    def finditer(self, string, pos=0, endpos=None):
        found = self.search(string, pos, endpos)
        while found:
            yield found
            found = self._run(string, found.end(), endpos, "search" if found[0] else "advance")

    def findall(self, string, pos=0, endpos=None):
        rows = [found.groups(self.pattern[:0]) or (found[0],) for found in self.finditer(string, pos, endpos)]
        return rows if self.groups > 1 else [row[0] for row in rows]

    def _cut(self, string, limit, between):
        pieces, at, count = [], 0, 0
        self.match(string, 0, 0)  # for its check of the type
        string = _sliceable(string)
        for found in self.finditer(string):
            pieces += [string[at : found.start()], *between(found)]
            at, count = found.end(), count + 1
            if count == limit:
                break
        return pieces + [string[at:]], count

    def split(self, string, maxsplit=0):
        return self._cut(string, maxsplit, Match.groups)[0]

    def subn(self, repl, string, count=0):
        pieces, count = self._cut(string, count, lambda found: [repl(found) if callable(repl) else found.expand(repl)])
        return self.pattern[:0].join(pieces), count

    def sub(self, repl, string, count=0):
        return self.subn(repl, string, count)[0]

    def __repr__(self):
        names = ["re." + name for name in ("IGNORECASE", "MULTILINE", "DOTALL", "VERBOSE", "ASCII") if self._flags & globals()[name]]
        return f"re.compile({self.pattern!r}{', ' * bool(names)}{'|'.join(names)})"

def compile(pattern, flags=0):
    return pattern if isinstance(pattern, Pattern) else Pattern(pattern, flags)

def match(pattern, string, flags=0):
    return compile(pattern, flags).match(string)

def fullmatch(pattern, string, flags=0):
    return compile(pattern, flags).fullmatch(string)

def search(pattern, string, flags=0):
    return compile(pattern, flags).search(string)

def finditer(pattern, string, flags=0):
    return compile(pattern, flags).finditer(string)

def findall(pattern, string, flags=0):
    return compile(pattern, flags).findall(string)

def split(pattern, string, maxsplit=0, flags=0):
    return compile(pattern, flags).split(string, maxsplit)

def sub(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).sub(repl, string, count)

def subn(pattern, repl, string, count=0, flags=0):
    return compile(pattern, flags).subn(repl, string, count)

def purge():
    pass

def escape(pattern):
    if not isinstance(pattern, str):
        return escape(pattern.decode("latin-1")).encode("latin-1")
    return "".join(["\\" + each if each in "()[]{}?*+-|^$\\.&~# \t\n\r\v\f" else each for each in pattern])
`;
