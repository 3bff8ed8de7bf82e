export const UNICODEDATA = `
import _portwright as _host

lookup, category = _host.character_named, _host.character_category

def name(chr, /, *default):
    if found := _host.character_name(ord(chr)):
        return found
    if not default:
        raise ValueError("no such name")
    return default[0]

def normalize(form, unistr, /):
    if form not in ("NFC", "NFD", "NFKC", "NFKD"):
        raise ValueError("invalid normalization form")
    return _host.normalize(form, unistr)

def is_normalized(form, unistr, /):
    return normalize(form, unistr) == unistr
`;

export const BASE64 = `
import binascii as _binascii

def b64encode(s, altchars=None):
    return _binascii.b2a_base64(s, newline=False).translate(bytes.maketrans(b"+/", altchars or b"+/"))

def b64decode(s, altchars=None):
    data = s.encode("ascii") if isinstance(s, str) else bytes(s)
    return _binascii.a2b_base64(data.translate(bytes.maketrans(altchars or b"+/", b"+/")))

standard_b64encode, standard_b64decode = b64encode, b64decode

def urlsafe_b64encode(s): return b64encode(s, b"-_")
def urlsafe_b64decode(s): return b64decode(s, b"-_")
def b16encode(s): return _binascii.hexlify(s).upper()
`;

/** What fits on one line. */
export const PPRINT = `
from _portwright import unsupported as _unsupported

def _show(value, sort_dicts):
    show = lambda item: _show(item, sort_dicts)
    if type(value) is dict:
        return "{" + ", ".join([f"{show(key)}: {show(value[key])}" for key in (sorted(value) if sort_dicts else value)]) + "}"
    if type(value) in (list, tuple):
        return ("[%s]" if type(value) is list else "(%s,)" if len(value) == 1 else "(%s)") % ", ".join(map(show, value))
    return repr(value)

def pformat(object, indent=1, width=80, *, sort_dicts=True):
    text = _show(object, sort_dicts)
    return text if len(text) <= width else _unsupported("pretty-printing over several lines")

def pprint(object, stream=None, **options):
    print(pformat(object, **options), file=stream)
`;
