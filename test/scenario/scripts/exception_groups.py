import traceback

def show(probe):
    try:
        print(repr(probe()))
    except Exception as error:
        print(type(error).__name__, error)

group = ExceptionGroup("outer", [ValueError(1), ExceptionGroup("inner", [TypeError(2), ValueError(3)]), KeyError(4)])
show(lambda: (group, str(group), group.message, group.exceptions, ExceptionGroup.__mro__, ExceptionGroup.__bases__))
show(lambda: (group.split(ValueError), group.subgroup(lambda e: isinstance(e, KeyError)), group.subgroup(OSError), group.derive([OSError()])))
show(lambda: (type(BaseExceptionGroup("a", [ValueError()])), type(BaseExceptionGroup("a", [SystemExit()])), isinstance(group, Exception)))
show(lambda: ExceptionGroup("a", [SystemExit()]))
show(lambda: ExceptionGroup("a", []))
show(lambda: ExceptionGroup("a", [1]))
show(lambda: ExceptionGroup(1, [ValueError()]))
show(lambda: ExceptionGroup("a", ValueError()))
show(lambda: group.split(int))

def handle(error, action):
    try:
        raise error
    except* ValueError as caught:
        print("value", repr(caught))
        if action == "again":
            raise
        if action == "new":
            raise OSError("new")
    except* (TypeError, KeyError) as caught:
        print("other", repr(caught))
    else:
        print("never")
    finally:
        print("finally")

show(lambda: handle(group, None))
show(lambda: handle(ValueError(5), None))
show(lambda: handle(OSError(5), None))
for action in "again", "new":
    for error in ValueError(5), ExceptionGroup("g", [ValueError(1), ExceptionGroup("h", [IndexError(2), KeyError(3)])]):
        try:
            handle(error, action)
        except Exception as left:
            print("left", repr(left))

class Coded(ExceptionGroup):
    def derive(self, members):
        return Coded(self.message, members)

show(lambda: Coded("c", [ValueError(), KeyError()]).split(KeyError))
show(lambda: compile("for x in ():\n try: pass\n except* A: break", "f", "exec"))
show(lambda: compile("try: pass\nexcept* A: pass\nexcept B: pass", "f", "exec"))
noted = ValueError("v")
show(lambda: noted.add_note("a note"))
print("".join(traceback.format_exception(ExceptionGroup("top", [noted, ExceptionGroup("in", [KeyError(1)]), TypeError()]))))
show(lambda: traceback.format_exception_only(noted))
