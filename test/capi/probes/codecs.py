HANDLERS = NULL, b"ignore", b"replace", b"backslashreplace", b"surrogateescape", b"nope"
t("PyUnicode_DecodeCharmap", (b"\0\1", "a\u20ac", NULL), (b"\xe9", NULL, NULL), (b"", 1, NULL), (b"a", 1, NULL), (b"a", Bad(), NULL),
  *[(b"\0\1\x80", "a\ufffe", errors) for errors in HANDLERS], *[(b"\0\x80", {0: "a"}, errors) for errors in HANDLERS],
  *[(b"a", {97: value}, NULL) for value in (98, 0x10000, 0xfffe, "\ufffe", "", "xy", None, -1, 0x110000, b"b")])
t("PyUnicode_AsCharmapString", ("abca", {97: 1}), ("", {}), ("a", NULL), (1, {}), ("a", Bad()), ("\0\1", [5, b"xy"]),
  *[("a", {97: value}) for value in (255, 256, -1, b"", None, "b")])
samples = (b"", b"a+-b", b"+", b"a+IKw-b", b"+IKw b", b"a+IKw", b"+2D3eAA-", b"+2D0-", b"+2D0", b"+2D0\xff", b"+2D3YPd4A-", b"+2D0AYQ-", b"+3gA-",
  b"+I-a", b"+IKx-a", b"+IKwA", b"+IKx", b"+!a", b"a\x80b", b"+\x80", b"+IKw--+-")
t("PyUnicode_DecodeUTF7 PyUnicode_DecodeUTF7Stateful", *[(data, errors) for data in samples for errors in (NULL, b"replace")])
t("PyUnicode_DecodeUTF7", *[(b"a\x80+I-b", errors) for errors in HANDLERS])
errors = (UnicodeEncodeError("ascii", "a\xe9\u20ac\U0001f600", 1, 4, "why"), UnicodeDecodeError("ascii", b"a\xe9\xffb", 1, 3, "why"),
  UnicodeTranslateError("a\xe9\u20ac", 1, 9, "why"), KeyError(1), 1)
t("PyCodec_StrictErrors PyCodec_IgnoreErrors PyCodec_ReplaceErrors PyCodec_XMLCharRefReplaceErrors PyCodec_BackslashReplaceErrors", *errors)
t("PyCodec_LookupError", NULL, b"strict", b"ignore", b"replace", b"xmlcharrefreplace", b"backslashreplace", b"Strict")
print(m.call("PyCodec_LookupError", b"replace")[0](errors[0]))
t("PyCodec_Encoder PyCodec_Decoder", b"nope")
for encoding in b"utf-8", b"latin-1", b"ascii", b"utf-16", b"utf-32-be", b"utf-8-sig":
    encode, decode = m.call("PyCodec_Encoder", encoding)[0], m.call("PyCodec_Decoder", encoding)[0]
    print(ascii([encode("a\xe9\u20ac", "replace"), encode(""), decode(encode("ab")[0]), decode(bytearray(b"a\xff"), "replace")]))
    try: encode("\ud800")
    except UnicodeEncodeError as error: print(error)
t("PyUnicodeTranslateError", (UnicodeTranslateError("abc", 0, 1, "why"), 1, 9), (UnicodeTranslateError("abc", 0, 1, "why"), 5, 0))
t("PyCodec_NameReplaceErrors", UnicodeEncodeError("ascii", "a\x80\u4e2d\udc80\ue000", 1, 5, "why"), *errors[1:])

import codecs, io
def attempt(function, *args):
    try: return function(*args)
    except Exception as error: return f"{type(error).__name__}: {error}"
def mirror(value, errors="strict"):
    if value == "fail": raise KeyError("no")
    return (value[::-1], len(value)) if value != "short" else (value,)
def find(name):
    print("asked for", name)
    if name == "mirror_it": return codecs.CodecInfo(mirror, mirror, name=name)
    if name == "shout": return lambda text, errors="": (f"{text.upper()}{errors}".encode(), 0), lambda data, errors="": (bytes(data).decode().lower(), 0), None, None
    if name == "opaque": return codecs.CodecInfo(mirror, mirror, _is_text_encoding=False)
    if name == "odd": return 1, 2
t("PyCodec_Register", 1, NULL, find)
t("PyCodec_KnownEncoding", b"Mirror It", b"mirror_it", b"odd", b"nope", b"UTF8")
t("PyCodec_Encode PyCodec_Decode", ([1, 2], b"mirror_it", NULL), ("fail", b"mirror_it", NULL), ("short", b"mirror_it", NULL), ("a", b"odd", NULL), ("a", NULL, NULL), (1, b"utf-8", NULL))
t("PyUnicode_AsEncodedString", ("ab", b"shout", NULL), ("ab", b"shout", b"!"), ("ab", b"mirror_it", NULL), ("ab", b"opaque", NULL))
t("PyUnicode_Decode", (b"AB", b"shout", NULL), (b"AB", b"mirror_it", NULL), (b"AB", b"opaque", NULL))
t("PyUnicode_AsEncodedObject PyUnicode_AsEncodedUnicode PyUnicode_AsDecodedObject PyUnicode_AsDecodedUnicode", ("ab", b"mirror_it", NULL), ("ab", NULL, NULL), (1, NULL, NULL))
print("ab".encode("shout"), b"AB".decode("shout"), str(b"AB", "shout"))
t("PyCodec_Unregister", find, find)
t("PyCodec_KnownEncoding", b"shout")

answers = {b"angle": lambda error: (f"<{error.start}-{error.end}>", error.end), b"raw": lambda error: (b"\xfe\xff", -1), b"far": lambda error: ("", 99),
  b"wide": lambda error: ("\u20ac", error.end), b"junk": lambda error: 1}
t("PyCodec_RegisterError", (b"x", 1))
for name, handler in answers.items():
    print(m.call("PyCodec_RegisterError", name, handler), m.call("PyCodec_LookupError", name)[0] is handler)
    t("PyUnicode_AsEncodedString", ("a\u20ac\u20acb", b"latin-1", name), ("a\udc80b", b"utf-16", name))
    t("PyUnicode_Decode", (b"a\xff\xc3b", b"utf-8", name), (b"\xfe\xff\xdc\0\0a", b"utf-16", name))

t("PyCodec_IncrementalEncoder PyCodec_IncrementalDecoder", (b"nope", NULL))
t("PyCodec_StreamReader PyCodec_StreamWriter", (b"nope", A, NULL))
for encoding in b"utf-8", b"utf-16", b"utf-32-be", b"utf-8-sig", b"ascii":
    encoder, decoder = (m.call(f"PyCodec_Incremental{kind}", encoding, b"replace")[0] for kind in ("Encoder", "Decoder"))
    pieces = [encoder.encode(piece) for piece in ("a\xe9", "\U0001f600\n", "z")]
    data = b"".join(pieces)
    print(type(encoder).__name__, pieces, ascii([decoder.decode(data[at : at + 3]) for at in range(0, len(data), 3)]), ascii(decoder.decode(b"\xe2", True)))
    stream = io.BytesIO()
    writer = m.call("PyCodec_StreamWriter", encoding, stream, b"ignore")[0]
    writer.write("a\xe9\n"), writer.writelines(["b\n", "c"])
    reader = m.call("PyCodec_StreamReader", encoding, io.BytesIO(stream.getvalue()), NULL)[0]
    print(writer.getvalue(), ascii([reader.read(1), reader.readline(), list(reader)]))
print(attempt(m.call("PyCodec_IncrementalDecoder", b"utf-8", NULL)[0].decode, b"a\xe2", True))
for encoding in b"unicode_escape", b"raw-unicode-escape", b"cp1252":
    t("PyUnicode_AsEncodedString", ("a\\\n\xe9\u20ac", encoding, NULL), ("\u0100\u0101", encoding, NULL), ("\u0100z", encoding, b"replace"))
    t("PyUnicode_Decode", (b"a\\xe9\\u20ac\x80\0", encoding, NULL), (b"\x81\\u12", encoding, NULL))
print(ascii(bytes(range(256)).decode("Windows-1252", "replace")[120:170]))
