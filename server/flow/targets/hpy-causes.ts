// The parts of the C API that HPy 0.9 has no counterpart for, and the way round each.

export interface GapCause {
  readonly id:
    | "frames"
    | "module-state"
    | "weak-lists"
    | "trashcan"
    | "instance-dicts"
    | "saved-exceptions"
    | "buffers"
    | "thread-states"
    | "hooks"
    | "reference-counts"
    | "variable-size"
    | "run-time-functions"
    | "signals"
    | "recursion-guards"
    | "embedding"
    | "numpy";
  /** Completes "HPy has no …". */
  readonly title: string;
  /** One or two sentences. */
  readonly wayRound: string;
  readonly names: RegExp;
}

export const GAP_CAUSES: readonly GapCause[] = [
  {
    id: "frames",
    title: "access to frames and code objects",
    wayRound: "Let the Python caller pass what is needed, or call `sys._getframe` and read its attributes.",
    names:
      /^PyFrame(?:_|Object$)|^Py(?:Unstable_)?Code_|^PyCodeObject$|^PyEval_(?:GetFrame|GetGlobals|GetLocals|EvalFrame)|^PyThreadState_GetFrame$|^PyUnstable_InterpreterFrame_|^PyTraceBack_Here$|^_PyTraceback_Add$|^Py(?:Gen|Coro|AsyncGen)_New/,
  },
  {
    id: "module-state",
    title: "module state",
    wayRound: "Keep each object in a registered `HPyGlobal`, and plain C data in a static variable.",
    names: /^PyModule_Get(?:State|Def|Token)|^_?PyType_GetModule(?!Name)|^PyState_\w+Module$|^METH_METHOD$/,
  },
  {
    id: "weak-lists",
    title: "weak reference lists",
    wayRound:
      'Drop the list and export a subclass, `type(name, (T,), {"__slots__": ("__weakref__",)})`; the type must keep the legacy shape.',
    names: /^Py(?:Unstable_)?Object_ClearWeakRefs|^PyObject_GET_WEAKREFS_LISTPTR$|^Py_TPFLAGS_MANAGED_WEAKREF$/,
  },
  {
    id: "trashcan",
    title: "trashcan",
    wayRound:
      "Without one, freeing a long chain overflows the stack: export a Python subclass, which brings its own, or unlink chains in a loop.",
    names: /^Py_TRASHCAN_/,
  },
  {
    id: "instance-dicts",
    title: "instance dictionaries",
    wayRound: "Export a Python subclass, which gets a `__dict__` of its own; the type must keep the legacy shape.",
    names: /^_?PyObject_(?:Generic[GS]etDict|GetDictPtr|\w+ManagedDict)$|^Py_TPFLAGS_MANAGED_DICT$/,
  },
  {
    id: "saved-exceptions",
    title: "way to take or restore a pending exception",
    wayRound:
      "Test it with `HPyErr_ExceptionMatches`, clear it and raise a new one. Move a finalizer's work to a `__del__` method, round which the interpreter saves it.",
    names:
      /^PyErr_(?:Fetch|Restore|NormalizeException|[GS]etRaisedException|[GS]etExcInfo|[GS]etHandledException)$|^_PyErr_(?:ChainExceptions1?|FormatFromCause)$/,
  },
  {
    id: "buffers",
    title: "access to another object's buffer",
    wayRound: "Work on a copy from `HPy_Bytes`, and return what would have been written in place.",
    names:
      /^PyObject_(?:GetBuffer|As\w+Buffer)$|^PyMemoryView_(?:FromMemory|FromBuffer|GET_BUFFER)$|^PyByteArray_(?:AsString|AS_STRING|Resize)$/,
  },
  {
    id: "thread-states",
    title: "thread or interpreter states",
    wayRound:
      "Only a thread that Python called has a context: queue the work for one, or start the thread from `threading`.",
    names:
      /^PyGILState_(?!STATE)|^_?PyThreadState_|^PyInterpreter(?:State|Guard|View)_|^PyEval_(?:Acquire|Release)(?:Thread|Lock)$|^Py_(?:NewInterpreter|EndInterpreter|AddPendingCall)/,
  },
  {
    id: "hooks",
    title: "tracing, watching or allocation hooks",
    wayRound:
      "Pass a function of the module to `sys.setprofile`, `sys.settrace`, `sys.monitoring` or `sys.addaudithook`.",
    names:
      /^_?PyEval_Set(?:Profile|Trace)|^PyMonitoring_|^Py[A-Za-z]+_(?:AddWatcher|ClearWatcher|Watch|Unwatch)$|^Py(?:Mem|Object)_[GS]et\w*Allocator$|^PyRefTracer_|^PyTraceMalloc_|^PySys_AddAuditHook$/,
  },
  {
    id: "reference-counts",
    title: "access to reference counts or object headers",
    wayRound: "Make a new object instead of reusing or retyping one; cache native memory, not objects.",
    names: /^Py_(?:SET_)?REFCNT$|^_Py_(?:New|Forget)Reference$|^PyUnstable_(?:\w*TryIncRef|Object_IsUnique\w+)$/,
  },
  {
    id: "variable-size",
    title: "allocation of objects with items",
    wayRound: "Keep the items in a native block that the instance points to, and free it in `HPy_tp_destroy`.",
    names: /^_?PyObject_(?:GC_)?(?:NewVar|NEW_VAR|Resize|InitVar|INIT_VAR)$/,
  },
  {
    id: "run-time-functions",
    title: "way to make a C function or a descriptor at run time",
    wayRound:
      "Define a type with `HPy_tp_call` that holds the data, or bind a module function with `functools.partial`.",
    names: /^PyCFunction_(?:New|Get|GET_)|^PyCMethod_New$|^PyDescr_New/,
  },
  {
    id: "signals",
    title: "check for signals",
    wayRound:
      "Return to Python between slices of the work, or call a Python function now and then, which runs the handlers.",
    names: /^PyErr_CheckSignals$|^PyOS_InterruptOccurred$/,
  },
  {
    id: "recursion-guards",
    title: "recursion guards",
    wayRound: "Count the depth yourself and raise `RecursionError`; wrap a `repr` with `reprlib.recursive_repr`.",
    names: /^Py_(?:(?:Enter|Leave)RecursiveCall|Repr(?:Enter|Leave))$/,
  },
  {
    id: "embedding",
    title: "embedding API",
    wayRound: "Keep the code that starts the interpreter on the C API, in a file of its own.",
    names: /^Py_(?:Initialize|PreInitialize|Finalize|Main$|BytesMain$|RunMain$)|^PyImport_(?:Append|Extend)Inittab$/,
  },
  {
    id: "numpy",
    title: "counterpart of NumPy's C API",
    wayRound: "Stay on the hybrid ABI, or reach arrays through their Python methods.",
    names: /^Py(?:Array|UFunc)_[A-Z]/,
  },
];

const CAUSES = new Map<string, GapCause | undefined>();

/** Why HPy has nothing for a C API name; undefined if it has, or if the name can be replaced mechanically. */
export function gapCauseOf(name: string): GapCause | undefined {
  if (!CAUSES.has(name))
    CAUSES.set(
      name,
      GAP_CAUSES.find(({ names }) => names.test(name)),
    );
  return CAUSES.get(name);
}
