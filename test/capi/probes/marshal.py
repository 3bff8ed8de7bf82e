values = [None, True, StopIteration, 0, -2**31, 2**31, -10**30, 0.1, float("-inf"), 1 - 2j, "", "\xe9\udc80", b"ab", bytearray(b"a"),
  ((), [1.5], {"a": {2}}), frozenset([300, 2, -1]), "x" * 300]
t("PyMarshal_WriteObjectToString", *[(value, version) for value in values[:-1] for version in (1, 2)], (A, 4), ([1, print], 4), (Obj, 2))
t("fresh", 2, 3, 4)
for version in range(5):
    print([m.call("PyMarshal_ReadObjectFromString", m.call("PyMarshal_WriteObjectToString", value, version)[0])[0] == value for value in values])
loop = [1]
loop.append(loop)
copy = m.call("PyMarshal_ReadObjectFromString", m.call("PyMarshal_WriteObjectToString", loop, 4)[0])[0]
print(copy, copy[1] is copy, m.call("PyMarshal_WriteObjectToString", loop, 2))
t("PyMarshal_ReadObjectFromString", b"", b"i\1", b"?", b"0", b"[\1\0\0\0000", b"[\xff\xff\xff\xff", b")\2N", b"r\0\0\0\0", b"l\1\0\0\0\0\0", b"l\1\0\0\0\0\x80",
  b"s\5\0\0\0ab", b"u\1\0\0\0\xff", b"f\2zz", b"{[\0\0\0\0N0", b"{NT0 and more")
t("through_file", ([1, "a"],))
