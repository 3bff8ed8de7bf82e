t("_PyObject_CallNoArg", list, 1, Bad().fail)
if m.call("owned_type"):
    Owned = m.call("owned_type")[0]
    class Derived(Owned): pass
    t("_PyType_GetModuleByDef", Owned, Derived)
if m.call("managed_type"):
    managed = m.call("managed_type")[0]()
    print(type(managed).__dictoffset__, type(managed).__weakrefoffset__)
    managed.__setattr__("x", A)
    print(len(gc.get_referents(managed)))
    m.call("_PyObject_ClearManagedDict", managed)
    print(hasattr(managed, "x"), gc.get_referents(managed))
t("Py_TRASHCAN_BEGIN_CONDITION Py_TRASHCAN_SAFE_BEGIN", 1, 3000)
t("_PyUnicode_FastCopyCharacters", ("abc", 1, 1, 2), ("\xe9\u0100", 0, 0, 2), ("abc", 0, 0, 0))
t("PyUnstable_Module_SetGIL", type(sys)("other"))
t("PyTuple_FromArray", (0, A), (2, A, 1), (-1, A))
t("PyArg_ParseArray", (), ("a",), ("a", A), (1,), ("a", 1, 2))
t("PyArg_ParseArrayAndKeywords", (1, NULL, "a"), (1, ("b",), "a", A), (0, ("b",), A), (1, ("c",), "a", 1), (1, ("a",), "a", "b"), (1, NULL, 1))

print("exiting")
m.call("Py_Exit", 0)
print("not reached")
