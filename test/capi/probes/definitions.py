import types
spec = types.SimpleNamespace(name="made")
if m.call("freed"):
    made = m.call("PyModule_FromSlotsAndSpec", spec)[0]
    print(m.call("PyModule_Exec", made), made.__name__, made.__doc__, made.answer())
    t("module_with", (spec, 100, 0, 1), (spec, 100, 0, 0), (spec, 101, 0, 1), (spec, 999, 0, 1), (spec, 999, 1, 1), (spec, 92, 0, 1), (spec, -1, 0, 1))
    Made = m.call("PyType_FromSlots", made, (list,), 0, 0)[0]
    print(Made, Made.__basicsize__, Made.__bases__, Made(), len(Made()))
    print(m.call("during_gc", type("Sub", (Made,), {})()), m.call("PyObject_GetItemData_DuringGC", Made))
    for case in (1, 0), (0, 96), (0, 999): print(m.call("PyType_FromSlots", made, (object,), *case))
    del made, Made
    gc.collect()
    t("freed guards")
    t("PyABIInfo_Check", (-1, 0, 0, NULL), (0, 4, 1, NULL), (2, 0, 0, b"m"), (1, 2, 0x030F0000, b"m"), (1, 4, 0, b"m"), (1, 6, 0x030E0000, b"m"), (1, 1, 0x03100000, b"m"), (1, 1, 0x03010000, NULL), (1, 1, 0x030A0000, NULL))
    t("PyBytesWriter", (-1, 0, 0), (2, -99, 0), *[(2, -1, ending) for ending in range(4)])
