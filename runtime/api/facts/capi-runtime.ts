// Exceptions, threads, frames and the interpreter itself.
import { borrows, CALLS, type Entry, fails, MAKES, NEW, PURE, RUNS_CODE, runsAndFails, writes } from "./entry";

const EXCEPTIONS: readonly Entry[] = [
  [
    `PyErr_SetString PyErr_SetObject PyErr_SetNone PyErr_Format PyErr_FormatV PyErr_SetFromErrno
    PyErr_SetFromErrnoWithFilename PyErr_SetFromErrnoWithFilenameObject PyErr_SetFromErrnoWithFilenameObjects
    PyErr_SetImportError PyErr_SetImportErrorSubclass PyErr_BadArgument PyErr_BadInternalCall _PyErr_BadInternalCall
    _PyErr_FormatFromCause _PyErr_SetKeyError PyCodec_StrictErrors`,
    runsAndFails("always"),
  ],
  ["PyErr_NoMemory", fails("always")],
  ["PyErr_Occurred", borrows(undefined, "silent-null")],
  ["PyErr_ExceptionMatches PyErr_GivenExceptionMatches", {}],
  ["PyExceptionClass_Name PyErr_SetInterrupt PyErr_SetInterruptEx", PURE],
  [
    `PyErr_Clear PyErr_Print PyErr_PrintEx PyErr_Display PyErr_DisplayException PyErr_WriteUnraisable
    PyErr_FormatUnraisable _PyErr_WriteUnraisableMsg PyErr_SetHandledException PyErr_SyntaxLocation
    PyErr_SyntaxLocationEx PyErr_SyntaxLocationObject PyErr_RangedSyntaxLocationObject PyException_SetArgs
    _PyTraceback_Add`,
    RUNS_CODE,
  ],
  ["PyErr_Fetch PyErr_GetExcInfo", writes(NEW, 0, 1, 2)],
  ["PyErr_Restore PyErr_SetExcInfo _PyErr_ChainExceptions", { steals: [0, 1, 2], runsCode: true }],
  ["PyErr_NormalizeException", { steals: [0, 1, 2], ...writes(NEW, 0, 1, 2), runsCode: true }],
  ["PyErr_SetRaisedException _PyErr_ChainExceptions1", { steals: [0], runsCode: true }],
  ["PyException_SetCause PyException_SetContext", { steals: [1], runsCode: true }],
  [
    `PyErr_GetRaisedException PyErr_GetHandledException PyException_GetCause PyException_GetContext
    PyException_GetTraceback PyErr_ProgramText PyErr_ProgramTextObject`,
    { result: NEW, error: "silent-null" },
  ],
  [
    `PyErr_NewException PyErr_NewExceptionWithDoc PyUnicodeDecodeError_Create PyUnicodeEncodeError_Create
    PyUnicodeTranslateError_Create PyUnstable_Exc_PrepReraiseStar`,
    CALLS,
  ],
  [
    `PyException_GetArgs PyUnicodeDecodeError_GetEncoding PyUnicodeDecodeError_GetObject PyUnicodeDecodeError_GetReason
    PyUnicodeEncodeError_GetEncoding PyUnicodeEncodeError_GetObject PyUnicodeEncodeError_GetReason
    PyUnicodeTranslateError_GetObject PyUnicodeTranslateError_GetReason`,
    MAKES,
  ],
  [
    `PyErr_CheckSignals PyErr_ResourceWarning PyErr_WarnEx PyErr_WarnExplicit PyErr_WarnExplicitFormat
    PyErr_WarnExplicitObject PyErr_WarnFormat PyException_SetTraceback PyTraceBack_Print`,
    runsAndFails("minus-one"),
  ],
  [
    `PyTraceBack_Here PyUnicodeDecodeError_GetEnd PyUnicodeDecodeError_GetStart PyUnicodeDecodeError_SetEnd
    PyUnicodeDecodeError_SetReason PyUnicodeDecodeError_SetStart PyUnicodeEncodeError_GetEnd PyUnicodeEncodeError_GetStart
    PyUnicodeEncodeError_SetEnd PyUnicodeEncodeError_SetReason PyUnicodeEncodeError_SetStart PyUnicodeTranslateError_GetEnd
    PyUnicodeTranslateError_GetStart PyUnicodeTranslateError_SetEnd PyUnicodeTranslateError_SetReason
    PyUnicodeTranslateError_SetStart`,
    fails("minus-one"),
  ],
];

const THREADS: readonly Entry[] = [
  [
    `PyGILState_Ensure PyEval_RestoreThread PyEval_AcquireThread PyEval_AcquireLock PyThreadState_Ensure
    PyThreadState_EnsureFromView`,
    { ...PURE, attachment: "attach" },
  ],
  [
    "PyEval_SaveThread PyEval_ReleaseThread PyEval_ReleaseLock PyThreadState_DeleteCurrent",
    { attachment: "detach", runsCode: true },
  ],
  // These go back to the state before their `Ensure`, which may have been attached.
  ["PyGILState_Release PyThreadState_Release", { attachment: "detach", runsCode: true }],
  [
    `PyGILState_Check PyGILState_GetThisThreadState PyThreadState_GetUnchecked _PyThreadState_UncheckedGet PyThreadState_New
    PyThreadState_Delete PyThreadState_Swap PyThreadState_Next PyThreadState_GetID PyThreadState_GetInterpreter
    PyInterpreterState_Head PyInterpreterState_Main PyInterpreterState_Next PyInterpreterState_ThreadHead
    PyInterpreterState_New PyInterpreterState_Delete PyInterpreterGuard_Close PyInterpreterGuard_FromView
    PyInterpreterView_Close PyInterpreterView_FromMain PyEval_ThreadsInitialized PyEval_InitThreads
    PyMutex_Lock PyMutex_Unlock PyMutex_IsLocked _PyMutex_Lock _PyMutex_Unlock _PyMutex_IsLocked Py_AddPendingCall
    PyTraceMalloc_Track PyTraceMalloc_Untrack
    PyThread_ReInitTLS PyThread_acquire_lock PyThread_acquire_lock_timed PyThread_create_key PyThread_delete_key
    PyThread_delete_key_value PyThread_free_lock PyThread_get_key_value PyThread_get_thread_ident
    PyThread_get_thread_native_id PyThread_init_thread PyThread_release_lock PyThread_set_key_value
    PyThread_start_new_thread PyThread_tss_create PyThread_tss_delete PyThread_tss_free PyThread_tss_get
    PyThread_tss_is_created PyThread_tss_set _PyThread_at_fork_reinit`,
    PURE,
  ],
  ["PyThread_allocate_lock PyThread_tss_alloc", { ...PURE, error: "silent-null" }],
  ["PyThread_GetInfo", MAKES],
  [
    "PyThreadState_Get PyInterpreterState_Get PyInterpreterState_GetID PyThread_get_stacksize PyThread_set_stacksize",
    {},
  ],
  ["PyThreadState_GetDict PyInterpreterState_GetDict", borrows(undefined, "silent-null")],
  ["PyThreadState_Clear PyInterpreterState_Clear PyThreadState_SetAsyncExc", RUNS_CODE],
  [
    `Py_BEGIN_CRITICAL_SECTION Py_BEGIN_CRITICAL_SECTION2 Py_BEGIN_CRITICAL_SECTION_MUTEX Py_BEGIN_CRITICAL_SECTION2_MUTEX
    Py_END_CRITICAL_SECTION Py_END_CRITICAL_SECTION2 PyCriticalSection_Begin PyCriticalSection_BeginMutex
    PyCriticalSection_End PyCriticalSection2_Begin PyCriticalSection2_BeginMutex PyCriticalSection2_End`,
    {},
  ],
];

const EXECUTION: readonly Entry[] = [
  [
    `PyEval_EvalCode PyEval_EvalCodeEx PyEval_EvalFrame PyEval_EvalFrameEx PyRun_File PyRun_FileEx PyRun_FileExFlags
    PyRun_FileFlags PyRun_String PyRun_StringFlags Py_CompileString Py_CompileStringExFlags Py_CompileStringFlags
    Py_CompileStringObject PyFile_FromFd PyFile_GetLine PyFile_OpenCode PyFile_OpenCodeObject PyFrame_GetVar
    PyFrame_GetVarString PyMarshal_ReadLastObjectFromFile PyMarshal_ReadObjectFromFile PyMarshal_ReadObjectFromString
    PyMarshal_WriteObjectToString`,
    CALLS,
  ],
  [
    `PyCode_New PyCode_NewEmpty PyCode_NewWithPosOnlyArgs PyUnstable_Code_New PyUnstable_Code_NewWithPosOnlyArgs
    PyCode_GetCellvars PyCode_GetCode PyCode_GetFreevars PyCode_GetVarnames PyFrame_New PyFrame_GetLocals
    PyEval_GetFrameBuiltins PyEval_GetFrameLocals PyFile_NewStdPrinter PyConfig_Get PyConfig_Names PySys_GetAttr
    PySys_GetAttrString`,
    MAKES,
  ],
  ["PyGen_New PyGen_NewWithQualName PyCoro_New PyAsyncGen_New", { ...MAKES, steals: [0] }],
  [
    "PyFrame_GetCode PyFrame_GetBuiltins PyFrame_GetGlobals PyGen_GetCode PyUnstable_InterpreterFrame_GetCode",
    { result: NEW },
  ],
  [
    "PyFrame_GetBack PyFrame_GetGenerator PyThreadState_GetFrame PyEval_GetFrameGlobals",
    { result: NEW, error: "silent-null" },
  ],
  ["PyEval_GetBuiltins", borrows(undefined, "never")],
  ["PyEval_GetFrame PyEval_GetGlobals PySys_GetObject", borrows(undefined, "silent-null")],
  ["PyEval_GetLocals PySys_GetXOptions", borrows(undefined, "null")],
  ["PySys_GetOptionalAttr PySys_GetOptionalAttrString", { error: "minus-one", ...writes(NEW, 1) }],
  [
    `PyRun_AnyFile PyRun_AnyFileEx PyRun_AnyFileExFlags PyRun_AnyFileFlags PyRun_SimpleFile PyRun_SimpleFileEx
    PyRun_SimpleFileExFlags PyRun_SimpleString PyRun_SimpleStringFlags PySys_FormatStderr PySys_FormatStdout
    PySys_WriteStderr PySys_WriteStdout PyEval_SetProfile PyEval_SetProfileAllThreads PyEval_SetTrace
    PyEval_SetTraceAllThreads Py_Finalize Py_FinalizeEx Py_EndInterpreter`,
    RUNS_CODE,
  ],
  [
    `PyFile_WriteObject PyFile_WriteString PySys_Audit PySys_AuditTuple PySys_SetObject Py_MakePendingCalls
    PyConfig_Set`,
    runsAndFails("minus-one"),
  ],
  ["PyTime_Monotonic PyTime_PerfCounter PyTime_Time", fails("minus-one")],
  [
    `PyFrame_GetLasti PyFrame_GetLineNumber PyCode_Addr2Line PyEval_GetFuncDesc PyEval_GetFuncName Py_GetRecursionLimit
    Py_SetRecursionLimit`,
    {},
  ],
];

/** These work before the interpreter starts, or have nothing to do with it. */
const INDEPENDENT: readonly Entry[] = [
  [
    "Py_FatalError _Py_FatalErrorFunc _Py_FatalErrorFormat PyThread_exit_thread Py_ExitStatusException",
    { ...PURE, noReturn: true },
  ],
  ["Py_Exit", { noReturn: true, runsCode: true }],
  ["Py_DecodeLocale", { ...PURE, error: "silent-null", allocator: { family: "PyMem_Raw", role: "allocate" } }],
  ["Py_EncodeLocale", { error: "silent-null", allocator: { family: "PyMem", role: "allocate" } }],
  [
    `PyOS_snprintf PyOS_vsnprintf PyOS_mystricmp PyOS_mystrnicmp PyOS_strtol PyOS_strtoul PyOS_getsig PyOS_setsig
    Py_IsInitialized Py_IsFinalizing _Py_IsFinalizing Py_AtExit Py_GETENV Py_FdIsInteractive Py_UniversalNewlineFgets
    Py_GetBuildInfo Py_GetCompiler Py_GetCopyright Py_GetPlatform Py_GetVersion Py_GetExecPrefix Py_GetPath Py_GetPrefix
    Py_GetProgramFullPath Py_GetProgramName Py_GetPythonHome Py_GetArgcArgv Py_SetPath Py_SetProgramName Py_SetPythonHome
    Py_SetStandardStreamEncoding Py_PACK_FULL_VERSION Py_PACK_VERSION Py_fclose Py_Initialize Py_InitializeEx
    Py_InitializeFromConfig Py_InitializeFromInitConfig Py_PreInitialize Py_PreInitializeFromArgs
    Py_PreInitializeFromBytesArgs Py_Main Py_BytesMain Py_FrozenMain PyImport_AppendInittab PyImport_ExtendInittab
    PyImport_GetMagicTag PyMem_GetAllocator PyMem_SetAllocator PyMem_SetupDebugHooks PyObject_GetArenaAllocator
    PyObject_SetArenaAllocator PyHash_GetFuncDef PyTime_AsSecondsDouble PyTime_MonotonicRaw PyTime_PerfCounterRaw
    PyTime_TimeRaw _PyTime_GetMonotonicClock _PyTime_GetPerfCounter _PyTime_GetSystemClock _PyTime_AsSecondsDouble
    _Py_HashBytes _Py_HashPointer _Py_HashDouble _Py_ThreadId PyCompile_OpcodeStackEffect
    PyCompile_OpcodeStackEffectWithJump PyCode_GetNumFree PyCode_GetFirstFree PyUnstable_Code_GetFirstFree
    PySys_AddAuditHook PySys_AddWarnOption PySys_AddXOption PySys_ResetWarnOptions PyFile_SetOpenCodeHook
    PyConfig_Clear PyConfig_InitIsolatedConfig PyConfig_InitPythonConfig PyConfig_Read PyConfig_SetArgv
    PyConfig_SetBytesArgv PyConfig_SetBytesString PyConfig_SetString PyConfig_SetWideStringList
    PyUnstable_PerfMapState_Init PyUnstable_PerfMapState_Fini PyUnstable_WritePerfMapEntry PyUnstable_DumpTraceback
    PyUnstable_DumpTracebackThreads PyUnstable_CopyPerfMapFile PyLineTable_InitAddressRange PyLineTable_NextAddressRange
    PyLineTable_PreviousAddressRange _PyObject_SIZE _PyObject_VAR_SIZE _PyVectorcall_NARGS _Py_SET_SIZE _Py_SET_TYPE
    _Py_REFCNT _Py_IS_TYPE _Py_HashPointerRaw _Py_bit_length _Py_isabs _Py_gitidentifier _Py_gitversion _Py_fstat_noraise
    _Py_open_noraise _Py_write_noraise _Py_set_inheritable_async_safe _Py_DecodeLocaleEx _Py_EncodeLocaleRaw
    _Py_add_one_to_index_C _Py_add_one_to_index_F _Py_parse_inf_or_nan _Py_get_387controlword _Py_set_387controlword
    _Py_IsCoreInitialized _Py_IsInterpreterFinalizing _PyMem_RawWcsdup _PyBytesWriter_Init _PyDeadline_Get _PyDeadline_Init
    _PyTime_Add _PyTime_MulDiv _PyTime_AsMicroseconds _PyTime_AsMilliseconds _PyTime_AsNanoseconds _PyTime_AsTimespec_clamp
    _PyTime_AsTimeval_clamp _PyTime_AsTimeval_noraise _PyTime_FromNanoseconds _PyTime_FromSeconds
    _PyTime_FromMicrosecondsClamp _PyGILState_GetInterpreterStateUnsafe`,
    PURE,
  ],
];

export const CAPI_RUNTIME: readonly Entry[] = [...EXCEPTIONS, ...THREADS, ...EXECUTION, ...INDEPENDENT];

/** Whole families that only read memory or compute: type tests, character classes, atomics, start-up settings. */
export const CAPI_PURE_FAMILIES =
  /^_?Py\w+_Check(?:Exact|Ref|RefExact|Proxy)?$|^PyDateTime_\w*GET_|^_PyDateTime_HAS_|^Py_UNICODE_|^Py_(?:IS|TO)[A-Z]+$|^_PyUnicode_(?:Is|To)[A-Z]|^_Py_(?:atomic|c|cr|rc)_|^Py(?:Status|PreConfig|InitConfig|WideStringList)_|_DuringGC$/;
