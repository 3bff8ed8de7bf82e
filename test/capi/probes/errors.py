import builtins, io
t("PyErr_SetString", (KeyError, b"k"), (ValueError, b"\xc3\xa9"), (int, b"x"))
t("PyErr_SetObject PyErr_Restore PyErr_Format", (ValueError, A), (ValueError, (1, 2)), (ValueError, None), (LookupError, KeyError(1)), (UnicodeDecodeError, 1))
t("PyErr_SetNone raise_with PyErr_SetFromErrno PyExceptionClass_Name", OSError, ValueError)
t("PyErr_NoMemory PyErr_BadArgument PyErr_BadInternalCall PyErr_Occurred PyErr_CheckSignals")
t("PyErr_SetFromErrnoWithFilename", (OSError, b"f"), (OSError, NULL))
t("PyErr_SetFromErrnoWithFilenameObject PyErr_SetFromErrnoWithFilenameObjects", (OSError, "f", "g"))
t("PyErr_SetImportError", ("gone", "name", NULL), (NULL, NULL, NULL))
t("PyErr_SetImportErrorSubclass", (ModuleNotFoundError, "gone"), (KeyError, "gone"))
t("PyErr_GivenExceptionMatches", (KeyError(), LookupError), (KeyError, (OSError, (KeyError,))), (KeyError, OSError), (NULL, KeyError), (1, 1))
t("PyErr_ExceptionMatches", LookupError, OSError)
t("_PyErr_SetKeyError", ((1, 2),))
if sys.version_info < (3, 13): print(repr(m.call("_PyErr_FormatFromCause")[1].__cause__))
print(repr(m.call("chain", OSError(1))[1].__context__))
t("PyErr_GetExcInfo")
try: 1 / 0
except ZeroDivisionError:
    print(m.call("PyErr_GetExcInfo")[0][0], type(m.call("PyErr_SetNone", KeyError)[1].__context__))
    t("PyErr_SetExcInfo", (KeyError(1), lambda: sys.exc_info()[1]))
    print(sys.exc_info()[0])
t("PyErr_SetExcInfo", (KeyError(2), lambda: sys.exc_info()[1]))
print(sys.exc_info())
t("PyErr_SetHandledException PyErr_SetRaisedException PyException_GetArgs", KeyError(A))
t("PyException_SetArgs", (KeyError(1), (A, 2)))
error = KeyError()
t("PyException_GetCause PyException_GetContext PyException_GetTraceback", error)
t("PyException_SetCause PyException_SetContext", (error, OSError(1)))
t("PyException_GetCause PyException_GetContext", error)
t("PyException_SetTraceback", (error, None), (error, 1))
print(error.__suppress_context__)
t("PyErr_NewException", (b"a.b.Oops", NULL, NULL), (b"m.Oops", (KeyError, OSError), {"x": 1}), (b"Oops", NULL, NULL), (b"m.Oops", 1, NULL))
Oops = m.call("PyErr_NewExceptionWithDoc", b"m.Oops")[0]
print(Oops.__doc__, Oops.__module__, Oops.__mro__, repr(Oops(1)))
t("PyUnicodeDecodeError_Create")
t("PyUnicodeDecodeError", (UnicodeDecodeError("ascii", b"abc", 0, 1, "why"), 1, 9))
t("PyUnicodeEncodeError", (UnicodeEncodeError("ascii", "abc", 0, 1, "why"), 5, 0))
with warnings.catch_warnings():
    warnings.simplefilter("error")
    t("PyErr_WarnEx PyErr_WarnFormat PyErr_ResourceWarning", NULL, DeprecationWarning)
t("PyErr_WarnEx", UserWarning)
for action in "error", "default", "module", "once", "ignore":
    with warnings.catch_warnings(record=True) as log:
        warnings.simplefilter(action)
        warnings.filterwarnings("ignore", module="quiet$")
        t("PyErr_WarnExplicit", (NULL, b"f.py", NULL), (NULL, b"f.py", NULL), (UserWarning, b"quiet.py", NULL), (UserWarning, b"f.c", b"quiet"), (UserWarning, b"quiet.py", b"loud"))
        print([(str(entry.message), entry.category, entry.filename, entry.lineno) for entry in log])

sys.unraisablehook = lambda report: print("unraisable", report.exc_type, report.err_msg, report.object)
t("PyErr_WriteUnraisable unraisable_message", A)
sys.stderr, stderr = sys.stdout, sys.stderr
t("PyErr_Print PyErr_Display PyErr_DisplayException write", ValueError("shown"))
sys.stderr = stderr
file = io.StringIO()
print(m.call("PyFile_WriteString", file), m.call("PyFile_WriteObject", file, "a", 0), m.call("PyFile_WriteObject", file, "a", 1), file.getvalue())
t("PyFile_WriteObject", (1, "a", 0), (NULL, "a", 0))
t("PySys_SetObject PySys_GetObject", (b"mine", A), (b"absent", NULL))
t("Py_SetRecursionLimit", 500, 1000)
t("PySys_Audit PySys_AuditTuple Py_IsInitialized Py_IsFinalizing _Py_IsFinalizing Py_GetPlatform clocks")
for name in "PyEval_GetBuiltins PyEval_GetFrameBuiltins PyEval_GetGlobals PyEval_GetFrameGlobals".split():
    if m.call(name): print(name, m.call(name)[0] is vars(builtins), m.call(name)[0] is globals())
scope = {"x": 2}
print(m.call("PyRun_String", b"y = x * 3", 257, scope), m.call("PyRun_String", b"y + z", 258, scope), m.call("PyEval_EvalCode", b"[x, y]", scope))
print(type(m.call("PyEval_EvalCode", b"1 +", scope)[1]))
t("Py_GetVersion")
class Lines(Obj):
    def readline(self, most=3): return "ab\n"[:most]
t("PyFile_GetLine", (Lines(), 0), (Lines(), 1), (Lines(), -1), (1, 0))
def caller(local=1):
    line, code, frame, back = m.call("frames")[0]
    print(line - code.co_firstlineno, code.co_name, frame is sys._getframe(), back.f_code.co_name)
    for name in "PyFrame_GetGlobals PyFrame_GetLocals PyEval_GetFrameLocals".split():
        if m.call(name): print(name, "local" in m.call(name)[0])
caller()
t("PyImport_ExecCodeModule", b"1 / 0")
print("made" in sys.modules, m.call("PyImport_ExecCodeModule", b"x = __name__")[0].x, sys.modules["made"].__file__, m.call("PyRun_StringFlags", {}))
t("PySys_GetAttr PySys_GetOptionalAttr", "byteorder", "absent", 1)
t("PySys_GetAttrString PySys_GetOptionalAttrString", b"byteorder", b"absent")
def traced():
    status, entry = m.call("PyTraceBack_Here")[0]
    print(status, entry.tb_frame is sys._getframe(), entry.tb_lineno - traced.__code__.co_firstlineno, entry.tb_next.tb_next)
traced()
try:
    raise KeyError
except KeyError as error:
    file = io.StringIO()
    print(m.call("PyTraceBack_Print", error.__traceback__, file), [line.split(".py")[-1] for line in file.getvalue().split("\n")])
    print(m.call("PyTraceBack_Print", error.__traceback__, NULL), m.call("PyTraceBack_Print", error.__traceback__, 1))
t("PyTraceBack_Print", (NULL, A), (1, A))
