import collections, io, os
def outer(seen):
    def inner(a, b, *, c): return a, b, c, seen
    return inner
inner = outer("cell")
code, closure = inner.__code__, inner.__closure__
for case in ((1,), ("c", 3), (2,), NULL), ((), ("b", 1, "a", 2), (), {"c": 4}), ((), (), (), NULL):
    print(m.call("PyEval_EvalCodeEx", code, {}, *case, closure))
print(m.call("PyEval_EvalCodeEx", compile("x + 1", "<text>", "eval"), {"x": 1}, (), (), (), NULL, NULL))
(lambda y: print(m.call("PyEval_GetLocals")))(5)
sys.stderr, stderr = io.StringIO(), sys.stderr
t("PyRun_SimpleString PyRun_SimpleStringFlags", b"print('ran in', __name__)", b"1 / 0")
print(sys.stderr.getvalue().splitlines()[-1])
sys.stderr = stderr
print(eval(m.call("Py_CompileStringFlags", b"6 * 7")[0]), m.call("Py_CompileStringObject", b"1", "named")[0].co_filename)
body = compile("where = __file__", "made.py", "exec")
for name, *rest in ("Ex", b"one", body, b"1.py"), ("WithPathnames", b"two", body, NULL, NULL), ("Object", "three", body, "3.py", "3.pyc"):
    made = m.call(f"PyImport_ExecCodeModule{name}", *rest)[0]
    print(made.where, made.__cached__, sys.modules[made.__name__] is made)
print(m.call("PyImport_ReloadModule", m)[0] is m)
plain = (lambda a, *, b: (a, b, x)).__code__
made = m.call("PyFunction_New", plain, {"x": 3})[0]
t("PyFunction_SetDefaults PyFunction_SetKwDefaults PyFunction_SetAnnotations", (made, 1), (A, None), (made, None), (made, (1,)), (made, {"b": 2}))
t("PyFunction_GetAnnotations", made, A)
print(made(), m.call("PyFunction_NewWithQualName", plain, {}, "a.b")[0].__qualname__)
print([m.call(f"PyCode_Get{part}", each) for part in ("Varnames", "Cellvars", "Freevars") for each in (code, outer.__code__)])
cell = m.call("PyCell_New", NULL)[0]
for value in A, NULL:
    print(m.call("PyCell_Get", cell), m.call("PyCell_Set", cell, value), m.call("PyCell_GET", cell))
print(m.call("PyCell_New", 1)[0].cell_contents, type(m.call("PyCell_Get", 1)[1]), m.call("PyWrapper_New", int.__add__, 2)[0](3))
print(m.call("PyLong_GetInfo")[0].bits_per_digit, m.call("PyThread_GetInfo")[0].name)
t("PySys_GetXOptions Py_GETENV PyTraceMalloc_Track PyTraceMalloc_Untrack PyThread_exit_thread PyFrame_GetBuiltins PyTime_Time types PyUnicode_CHECK_INTERNED")
for size in 1, 1 << 20, 0:
    t("PyThread_set_stacksize PyThread_get_stacksize", size)

with open("source.txt", "w") as file:
    file.write("first\r\ns\xe9cond\nlast")
with open("source.txt", "rb") as file:
    again = m.call("PyFile_FromFd", file.fileno(), b"r", b"utf-8", 0)[0]
    print(ascii(again.read()), again.name == file.fileno(), again.close())
t("PyErr_ProgramText", *[(b"source.txt", line) for line in range(5)], (b"absent.txt", 1), (NULL, 1))
t("PyErr_ProgramTextObject", ("source.txt", 2))
for name, *rest in ("SyntaxLocation", b"source.txt", 2), ("SyntaxLocationEx", NULL, 3, 4), ("SyntaxLocationObject", "absent.txt", 1, -1), ("RangedSyntaxLocationObject", "source.txt", 1, 2, 3, 4):
    for kind in SyntaxError, ValueError:
        error = m.call(f"PyErr_{name}", kind, *rest)[1]
        print(error, ascii([getattr(error, part, "-") for part in "msg filename lineno offset end_lineno end_offset text print_file_and_line".split()]))
os.remove("source.txt")
with warnings.catch_warnings(record=True) as log:
    warnings.simplefilter("always")
    t("PyErr_WarnExplicitObject PyErr_WarnExplicitFormat", (UserWarning, "careful", "g.py"))
print([(str(each.message), each.filename, each.lineno) for each in log])

ordered = m.call("PyODict_New")[0]
print([m.call("PyODict_SetItem", ordered, key, 1) for key in ("b", "a", "c")], m.call("PyODict_DelItem", ordered, "a"), m.call("PyODict_DelItem", ordered, "z"), list(ordered))
print([m.call(name, each)[0] for name in ("PyODict_Check", "PyODict_CheckExact") for each in (ordered, {}, type("Sub", (collections.OrderedDict,), {})())])
t("_PyDict_Pop", ({1: A}, 1, NULL), ({1: 2}, 3, NULL), ({}, 3, A), ({1: 2}, [], A))
t("PyUnicode_BuildEncodingMap", "", 1, "ab")
print(m.call("PyUnicode_AsCharmapString", "\u0101\0", m.call("PyUnicode_BuildEncodingMap", "\0" + "".join(map(chr, range(257, 512))))[0]))
t("_PyObject_CallMethodId _PyObject_CallMethodIdObjArgs _PyObject_CallMethodIdNoArgs _PyObject_CallMethodIdOneArg", [1, 1], A)
t("_PyObject_GetAttrId _PyObject_LookupAttrId", A)
t("_PyObject_SetAttrId _PyObject_GetAttrId _PyObject_LookupAttrId", (A, 5))
t("_PyDict_GetItemIdWithError _PyDict_SetItemId _PyDict_DelItemId _PyDict_ContainsId", {"count": 1}, {})
t("Py_UNICODE", "", "a\xe9", "\U0001f600", 1)
t("PyUnstable_TryIncRef", A)
t("Py_ADJUST_ERANGE1 Py_ADJUST_ERANGE2 Py_SET_ERRNO_ON_MATH_ERROR Py_SET_ERANGE_IF_OVERFLOW Py_OVERFLOWED", *[(errno, x) for errno in (0, 33, 34) for x in (0.0, 1.0, float("-inf"))])
