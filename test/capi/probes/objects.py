import weakref
def echo(*args, **keywords): return args, keywords
def defaults(a=1, *, b=2): pass
def numbers():
    sent = yield 1
    return sent
def subclass(base): return type("Sub", (base,), {})()

samples = {"None": None, "True": True, "False": False, "keys": {}.keys(), "values": {}.values(), "items": {}.items(), "view": memoryview(b""),
    "range": range(1), "slice": slice(1), "ref": weakref.ref(A), "proxy": weakref.proxy(echo), "class": Obj, "KeyError": KeyError, "error": KeyError(),
    "len": len, "function": echo, "method": A.__repr__, "code": echo.__code__, "generator": numbers(), "module": sys, "index": Index(),
    "call iterator": iter(int, 1), "property": property()}
for base in (int, float, complex, str, bytes, bytearray, tuple, list, dict, set, frozenset):
    samples[base.__name__], samples["sub" + base.__name__] = base(), subclass(base)
tests = """Py_IsNone Py_IsTrue Py_IsFalse PyObject_CheckBuffer PyObject_IS_GC PyDescr_IsData PyWeakref_CheckProxy PyWeakref_CheckRef
  PyWeakref_CheckRefExact""".split()
tests += [f"Py{kind}_Check{exact}" for kind in "AnySet ByteArray Bytes CFunction Complex Dict Float FrozenSet List Long Module Set Tuple Type Unicode Gen".split() for exact in ("", "Exact")]
tests += [f"Py{kind}_CheckExact" for kind in "Capsule ContextVar AsyncGen Coro".split()]
tests += [f"Py{kind}_Check" for kind in """Bool CallIter DictItems DictKeys DictValues DictViewSet MemoryView Method Range SeqIter Slice Weakref ExceptionClass
  ExceptionInstance Cell Code Function InstanceMethod TraceBack Index Iter AIter Frame Sequence Callable Mapping Number""".split()]
for test in tests:
    if m.call(test, 0): print(test, [label for label, sample in samples.items() if m.call(test, sample)[0]])
samples.clear()
t("Py_Is", (A, A), (A, 1))
t("Py_NewRef Py_XNewRef PyObject_SelfIter references PyUnstable_Object_IsUniquelyReferenced PyObject_GenericHash Py_ReprEnter", A)
t("PyUnstable_IsImmortal _Py_IsImmortal", A, None)
t("Py_GetConstant Py_GetConstantBorrowed", *range(11))

o = Obj()
t("PyObject_SetAttr PyObject_GenericSetAttr", (o, "x", A), (o, 1, A), (1, "x", A), (o, "y", NULL))
t("PyObject_SetAttrString", (o, b"y", A), (o, b"y", NULL), (int, b"y", 1))
t("PyObject_GetAttr PyObject_GenericGetAttr PyObject_HasAttr PyObject_HasAttrWithError PyObject_GetOptionalAttr _PyObject_LookupAttr", (o, "x"), (o, "y"), (o, 1), (Bad(), "broken"))
t("PyObject_GetAttrString PyObject_HasAttrString PyObject_HasAttrStringWithError PyObject_GetOptionalAttrString", (o, b"x"), (o, b"y"), (Bad(), b"broken"))
t("PyObject_GenericGetDict", o, 1)
t("PyObject_GenericSetDict", (o, {"x": 1, "z": 2}), (o, 1), (o, NULL), (1, {}))
t("PyObject_DelAttr", (o, "x"), (o, "x"))
t("PyObject_DelAttrString", (o, b"z"), (o, b"z"))
t("_PyObject_GetDictPtr", 1)
class Listed(Obj):
    def __dir__(self): return "ba"
    def __bytes__(self): return b"mine"
    def fileno(self): return 4
t("PyObject_Dir", Listed())
t("PyObject_Type PyObject_Repr PyObject_Str PyObject_ASCII PyObject_Bytes PyObject_Size", "\xe9", [1, 2], Listed(), Bad(), 3, NULL)
t("PyObject_IsInstance PyObject_IsSubclass", (True, int), (bool, (str, int)), (int, 1))
t("PyObject_Format", (1.5, "6.2f"), (A, NULL), (A, "x"), (1, 1))
t("PyObject_IsTrue PyObject_Not PyObject_Hash PyObject_LengthHint", 0, -1, [], Bad())
t("PyObject_HashNotImplemented", A)
t("_Py_HashPointer Py_HashPointer", 0x1234)
t("_Py_HashDouble", 1.5)
t("Py_HashBuffer _Py_HashBytes", b"abc")
nan = float("nan")
t("PyObject_RichCompare PyObject_RichCompareBool", *[(1, 2, op) for op in range(6)], (nan, nan, 2), (1, "a", 0), (Bad(), 1, 2), (NULL, 1, 2))
t("PyObject_GetItem PyObject_DelItem", ([A], 0), ([A], 1), ({1: A}, 1), ({}, (1,)), (1, 1), (NULL, 1), ([], NULL))
t("PyObject_SetItem", ([1], -1, A), ({}, [], A), ((1,), 0, A), ({}, 1, NULL))
t("PyObject_DelItemString", ({"a": A}, b"a"), ({}, b"a"), ({}, NULL))
t("PyObject_AsFileDescriptor", 3, -1, 2**40, Listed(), A)
t("PyObject_GetIter PySeqIter_New PyObject_GetAIter", [A], 1)
t("PyCallIter_New", (int, A))
t("PyIter_Next PyIter_NextItem", iter([A, A]), iter([]), map(int, "xx"))
t("PyIter_NextItem", 1)
generator = numbers()
t("PyIter_Send", (generator, None), (generator, 5), (iter([]), None), (iter([]), 1))
t("recurse", 50, 3000 if sys.version_info < (3, 12) else 50)

t("PyObject_Call PyVectorcall_Call PyEval_CallObjectWithKeywords PyCFunction_Call", (echo, (A,), {"k": A}), (len, (), NULL))
t("PyObject_CallObject", (echo, NULL), (echo, (A, 1)), (echo, [1]), (1, NULL))
t("PyObject_CallNoArgs", echo, 1)
t("call_while_failing", list, echo)
t("PyObject_CallOneArg", (echo, A))
t("PyObject_CallFunction PyEval_CallFunction", (echo, NULL, 1), (echo, b"", 1), (echo, b"O", A), (echo, b"O", (1, 2)), (echo, b"(O)", (1, 2)), (echo, b"OO", A), (echo, b"O", NULL), (NULL, b"", 1))
t("PyObject_CallFunctionObjArgs", (echo, A, 2), (echo, NULL, 2), (NULL, 1, 2))
t("PyObject_CallMethod PyEval_CallMethod", ([], b"append", b"O", A), ([A], b"pop", NULL, 0), (1, b"real", NULL, 0), (1, b"nope", NULL, 0), (NULL, b"x", NULL, 0))
t("PyObject_CallMethodObjArgs PyObject_CallMethodOneArg", ([], "append", A), ([], 1, A))
t("PyObject_CallMethodNoArgs", ([A], "pop"), ([], "pop"))
t("PyObject_Vectorcall", (echo, NULL, A), (echo, ("k",), A, 2))
t("PyObject_VectorcallDict", (echo, NULL, A, 1), (echo, {"k": 3}, A, 1))
t("PyObject_VectorcallMethod", ("append", [], A))
t("_PyObject_FastCall", (echo, A, 1))
t("PyVectorcall_NARGS")
t("PyVectorcall_Function", 1)
t("PyMethod_New", (echo, A), (echo, NULL))
print([type(m.call(name, echo)[0]).__name__ for name in ("PyClassMethod_New", "PyStaticMethod_New")])
t("PyMethod_Function PyMethod_Self PyMethod_GET_FUNCTION PyMethod_GET_SELF", A.__repr__)
t("PyMethod_Function PyFunction_GetModule", 1)
t("""PyFunction_GetModule PyFunction_GetDefaults PyFunction_GetKwDefaults PyFunction_GetClosure PyFunction_GET_MODULE PyFunction_GET_DEFAULTS
  PyFunction_GET_KW_DEFAULTS PyFunction_GET_CLOSURE""", defaults, echo)
print([part is wanted for part, wanted in zip(m.call("function_parts", echo)[0], [echo.__code__] * 2 + [globals()] * 2)])

print(m.call("PyWeakref_NewRef", A, None)[0] is weakref.ref(A), type(m.call("PyWeakref_NewProxy", A, NULL)[0]).__name__)
t("PyWeakref_NewRef PyWeakref_NewProxy", (1, NULL))
t("PyObject_ClearWeakRefs", A)
dead, live = weakref.ref(Obj()), weakref.ref(A)
for name in "PyWeakref_GetObject PyWeakref_GET_OBJECT PyWeakref_GetRef PyWeakref_IsDead".split():
    print(name, m.call(name, dead), m.call(name, live))
t("PyWeakref_GetObject PyWeakref_GetRef PyWeakref_IsDead", 1)
variable = m.call("PyContextVar_New", b"v", NULL)[0]
t("PyContextVar_Get", (variable, NULL), (variable, A), (1, NULL))
token = m.call("PyContextVar_Set", variable, 5)[0]
print(variable.get(), m.call("PyContextVar_Reset", variable, token), variable.get(6))
t("PyCapsule_New", (8, 1), (8, 0), (0, 0))
m.thing = capsule = m.call("PyCapsule_New", 8, 1)[0]
t("PyCapsule_IsValid PyCapsule_GetPointer", (capsule, b"m.thing"), (capsule, b"x"), (capsule, NULL), (1, NULL), (NULL, NULL))
t("PyCapsule_Import", b"m.thing", b"m.call", b"m.nope", b"nowhere.x")
t("PyCapsule_SetPointer", (capsule, 16), (capsule, 0), (1, 8))
t("PyCapsule_GetContext PyCapsule_SetContext PyCapsule_GetContext PyCapsule_SetName PyCapsule_GetName PyCapsule_SetDestructor PyCapsule_GetDestructor", capsule, 1)
class Holder(Obj):
    shown = m.call("PyInstanceMethod_New", repr)[0]
wrapped = vars(Holder)["shown"]
print(Holder().shown(), Holder.shown, wrapped(1), wrapped.__name__, m.call("PyInstanceMethod_Function", wrapped), m.call("PyInstanceMethod_GET_FUNCTION", wrapped))
t("PyEval_GetFuncName PyEval_GetFuncDesc", echo, len, A.__repr__, 1)
sys.stdout.flush()
print(m.call("PyObject_Print", "a", 0), flush=True)
print(m.call("PyObject_Print", "a", 1))
