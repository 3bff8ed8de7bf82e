from prelude import *
import m

VALUES = [1, -3, 1e22, 0.1, float("nan"), 2j, None, "a", "ba\nba", "0x1f", " 1_0", "٣", b"a", [1, "a"], ("a",), {1: 2, "k": 3},
          frozenset([1]), KeyError, KeyError(), (OSError, (LookupError,))]
for name in sorted(name for name in dir(m) if name[0] != "_"):
    for a in VALUES:
        for b in None, 0, 1, "a", "", ("a",), [], LookupError, VALUES[-1]:
            print(name, repr(a), repr(b), end=" ")
            t(getattr(m, name), a, b)
