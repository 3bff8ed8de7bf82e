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
