# Comes before each script.
import gc, m, sys, warnings

NULL = ...
warnings.simplefilter("ignore")

class Obj:
    def __repr__(self): return type(self).__name__

class Index(Obj):
    def __index__(self): return 7

class Bad(Obj):
    def fail(self, *args): raise RuntimeError("bad")
    __hash__ = __eq__ = __bool__ = __len__ = __iter__ = __index__ = __str__ = __getitem__ = fail
    broken = property(fail)

A = Obj()
MUTABLE = (list, dict, set, bytearray)

def show(value):
    parts = ascii(value).replace("Ellipsis", "NULL").split(" at 0x")
    return parts[0] + "".join([part.lstrip("0123456789abcdef") for part in parts[1:]])

def counts(args):
    return [sys.getrefcount(value) for value in [A, *args] if value is A or type(value) in MUTABLE]

def t(names, *cases):
    """Calls each function with each case, and prints what it gives, raises, changes and holds."""
    for name in names.split():
        for case in cases or [()]:
            args = [value.copy() if type(value) in MUTABLE else value for value in (case if type(case) is tuple else [case])]
            given, before = show(args), counts(args)
            answer = m.call(name, *args)
            if answer is None: break
            held = [now - then for now, then in zip(counts(args), before)]
            line = f"{name}({given[1:-1]}) -> {show(answer[0])}"
            if answer[1] is not None:
                message = str(answer[1])
                if message.endswith(": bad argument to internal function"): message = message.split(": ")[-1]
                line += f" raises {type(answer[1]).__name__}: {show(message)}"
            elif any(held): line += f" holds {held}"
            if show(args) != given: line += f" leaves {show(args)}"
            print(line)
            answer = None

