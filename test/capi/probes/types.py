import types
def call(*args): return (m.call(*args) or [None])[0]
t("add_type allocators plain variables")
t("collected", *[(A, way) for way in range(4)])
gc.collect()
t("cycle PyGC_Disable PyGC_IsEnabled PyGC_Enable PyGC_Enable")

phased = call("PyModule_FromDefAndSpec", types.SimpleNamespace(name="outer.inner"))
t("PyModule_ExecDef", phased)
print(phased.__doc__, phased.ran, phased.echo(1), phased.echo.__module__)
t("PyModule_FromDefAndSpec2", types.SimpleNamespace(name="two"), A)
t("PyType_FromSpec")
t("PyType_FromSpecWithBases", ((list,),), ((bool,),))
Made = call("PyType_FromModuleAndSpec", phased)
class Derived(Made): pass
print(Made(), Made.__doc__)
t("""PyType_GetModule PyType_GetModuleState PyType_GetModuleByDef _PyType_Name PyType_Modified flags PyType_GetName PyType_GetQualName
  PyType_SUPPORTS_WEAKREFS PyType_GetModuleName PyType_GetFullyQualifiedName PyType_GetBaseByToken""", Made, Derived, list, m.Box)
t("PyType_IsSubtype", (Derived, Made), (Made, Derived))
t("PyObject_TypeCheck", (True, int), (1, bool))
t("PyType_GetSlot", (Made, 66), (Made, 7), (Made, 48), (int, 7), (Made, 0), (Made, 999))
t("_PyType_Lookup", (Derived, "__repr__"), (Derived, "nope"))
t("PyType_Freeze", Derived, Made)
class Meta(type): pass
if sys.version_info >= (3, 12):
    Relative = call("PyType_FromMetaclass", Meta, list)
    print(type(Relative), sorted(call("PyType_GetDict", Relative)))
    t("type_data", Relative())
    t("PyType_FromMetaclass", (NULL, int))
    t("PyObject_GetItemData", Made, 1)

bound, free, method = call("c_functions", A, "home")
print(bound(1), free(2), method(), free.__module__, bound.__doc__)
t("PyCMethod_New")
t("PyCFunction_GetSelf PyCFunction_GetFlags PyCFunction_GetFunction", bound, free, 1)
t("function_macros", bound)
t("PyDescr_NewClassMethod")
box = m.Box()
t("member", (box, 5), (box, "a"), (box, NULL))
descriptors = call("descriptors")
print(descriptors, show([descriptors[0](box, 1), descriptors[1].__get__(box)(1), descriptors[2].__get__(box), descriptors[3].__get__(box)]))
del box

module = call("PyModule_New", b"fresh")
t("PyModule_NewObject", "named")
t("PyModule_AddObject PyModule_AddObjectRef PyModule_Add", (module, A), (module, NULL), (1, A))
t("""PyModule_AddStringConstant PyModule_AddFunctions PyModule_SetDocString PyModule_GetDict PyModule_GetState PyModule_GetDef PyModule_GetNameObject
  PyModule_GetName PyModule_GetFilenameObject PyModule_GetFilename""", module, 1)
module.__file__ = "here"
print(sorted(vars(module)), module.__doc__, call("PyModule_GetFilename", module))
t("module_registry", call("PyModule_Create2"))
for name in "PyImport_ImportModule PyImport_ImportModuleNoBlock PyImport_ImportModuleLevel".split():
    print(name, call(name, b"types") is types)
    t(name, b"nowhere", b"")
for name in "PyImport_Import PyImport_ImportModuleLevelObject PyImport_GetModule".split():
    print(name, call(name, "types") is types)
    t(name, "nowhere", 1)
t("PyImport_AddModule PyImport_AddModuleRef", b"added")
t("PyImport_AddModuleObject", "added")
t("PyImport_ImportModuleAttr", ("sys", "byteorder"), ("sys", 1))
t("PyImport_ImportModuleAttrString", b"byteorder", b"nope")
print(call("PyImport_GetModuleDict") is sys.modules)
t("PyType_ClearCache revive")
t("PyType_GetModuleByToken", Made, list)
t("module_parts", phased, module)
t("PyModule_Exec", module)
if sys.version_info >= (3, 13):
    managed = call("managed_type")()
    managed.x = A
    gc.collect()
    m.call("PyObject_ClearManagedDict", managed)
    print(hasattr(managed, "x"))
