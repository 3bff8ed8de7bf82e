import sys


def route(kind):
    for _ in range(1):
        try:
            try:
                if kind == "raise":
                    raise KeyError(1)
                if kind == "return":
                    return "returned"
                if kind == "break":
                    break
                if kind == "continue":
                    continue
            except (ValueError, KeyError) as error:
                return repr(error)
            else:
                print("else")
            finally:
                print("inner", kind)
        finally:
            print("outer", sys.exc_info()[0])
    return "end"


for kind in ("raise", "return", "break", "continue", "none"):
    print(route(kind))


def overridden():
    for n in range(3):
        try:
            return n
        finally:
            if n < 2:
                continue


def swallowed():
    try:
        raise ValueError
    finally:
        return "swallowed"


print(overridden(), swallowed(), sys.exc_info())


def chain(how):
    try:
        1 / 0
    except ZeroDivisionError as error:
        if how == "cause":
            raise ValueError from error
        if how == "none":
            raise ValueError from None
        if how == "again":
            raise
        raise ValueError


for how in ("cause", "none", "again", "context"):
    try:
        chain(how)
    except Exception as error:
        print(repr(error), repr(error.__cause__), repr(error.__context__), error.__suppress_context__)
        entry = error.__traceback__
        while entry:
            print(" ", entry.tb_frame.f_code.co_name, entry.tb_lineno)
            entry = entry.tb_next
print("error" in globals())
for source in ["raise", "raise 1", "raise ValueError from 1", "assert 0, 'why'", "assert []", "with 1: pass",
               "try: 1/0\nexcept 1: pass", "import sys.nothing", "sys.nothing", "del nothing", "from . import x"]:
    try:
        exec(source)
    except Exception as error:
        print(type(error).__name__, error)


class Manager:
    def __init__(self, swallow):
        self.swallow = swallow

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        print("exit", kind, traceback and traceback.tb_lineno, sys.exc_info()[0])
        return self.swallow


def managed():
    with Manager(False):
        for _ in [1]:
            with Manager(False):
                return "left"


with Manager(True), Manager(False):
    raise IndexError
print(managed())
