export const STRING = String.raw`
ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
hexdigits = digits + "abcdefABCDEF"
octdigits = digits[:8]
punctuation = "".join([character for character in map(chr, range(33, 127)) if not character.isalnum()])
whitespace = " \t\n\r\v\f"
printable = digits + ascii_letters + punctuation + whitespace

def capwords(s, sep=None):
    return (sep or " ").join([word.capitalize() for word in s.split(sep)])

def _field_end(text, start):
    depth = 0
    for at in range(start, len(text)):
        depth += (text[at] == "{") - (text[at] == "}")
        if depth == 0:
            return at
    raise ValueError("expected '}' before end of string" if start + 1 < len(text) else "Single '{' encountered in format string")

class Formatter:
    def format(self, format_string, /, *args, **kwargs): return self.vformat(format_string, args, kwargs)
    def get_value(self, key, args, kwargs): return args[key] if isinstance(key, int) else kwargs[key]
    def format_field(self, value, format_spec): return format(value, format_spec)
    def convert_field(self, value, conversion): return value if conversion is None else {"s": str, "r": repr, "a": ascii}[conversion](value)
    def check_unused_args(self, used_args, args, kwargs): pass

    def parse(self, format_string):
        text, start, at = str(format_string), 0, 0
        while at < len(text):
            if text[at : at + 2] in ("{{", "}}"):
                yield text[start : at + 1], None, None, None
                start = at = at + 2
            elif text[at] == "}":
                raise ValueError("Single '}' encountered in format string")
            elif text[at] == "{":
                end = _field_end(text, at)
                head, _, spec = text[at + 1 : end].partition(":")
                name, _, conversion = head.partition("!")
                yield text[start:at], name, spec, conversion or None
                start = at = end + 1
            else:
                at += 1
        if start < len(text):
            yield text[start:], None, None, None

    def get_field(self, field_name, args, kwargs):
        import re
        as_key = lambda text: int(text) if text.isdigit() else text
        first = re.match(r"[^.[]*", field_name)[0]
        value = self.get_value(as_key(first), args, kwargs)
        for attribute, key in re.findall(r"\.([^.[]+)|\[([^]]+)\]", field_name[len(first) :]):
            value = getattr(value, attribute) if attribute else value[as_key(key)]
        return value, as_key(first)

    def vformat(self, format_string, args, kwargs):
        used, numbers = set(), iter(range(2**31))
        text = self._fill(format_string, args, kwargs, used, numbers)
        self.check_unused_args(used, args, kwargs)
        return text

    def _fill(self, template, args, kwargs, used, numbers):
        pieces = []
        for literal, name, spec, conversion in self.parse(template):
            pieces.append(literal)
            if name is not None:
                value, key = self.get_field(name or str(next(numbers)), args, kwargs)
                used.add(key)
                pieces.append(self.format_field(self.convert_field(value, conversion), self._fill(spec, args, kwargs, used, numbers)))
        return "".join(pieces)
`;
