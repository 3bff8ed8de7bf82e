// What debuggers, profilers, embedders and the old compiler interface use.
import { CALLS, type Entry, fails, MAKES, NEW, PURE, RUNS_CODE, runsAndFails } from "./entry";

const COMPILER: readonly Entry[] = [
  ["PyAST_CompileEx PyAST_CompileObject PyNode_Compile PyCode_Optimize", CALLS],
  [
    `PyFuture_FromAST PyFuture_FromASTObject PyParser_ASTFromFile PyParser_ASTFromFileObject PyParser_ASTFromString
    PyParser_ASTFromStringObject PyParser_SimpleParseFileFlags PyParser_SimpleParseStringFlags
    PyParser_SimpleParseStringFlagsFilename Py_SymtableString Py_SymtableStringObject`,
    runsAndFails("null"),
  ],
  ["PyArena_New PyArena_Malloc", fails("null")],
  ["PyArena_AddPyObject", { error: "minus-one", stealsOnSuccess: [1] }],
  ["PyArena_Free", RUNS_CODE],
  ["PyEval_MergeCompilerFlags PyCode_Addr2Location PyImport_GetMagicNumber", {}],
];

const OBSERVERS: readonly Entry[] = [
  [
    `PyCode_AddWatcher PyCode_ClearWatcher PyContext_AddWatcher PyContext_ClearWatcher PyDict_AddWatcher
    PyDict_ClearWatcher PyDict_Unwatch PyDict_Watch PyFunction_AddWatcher PyFunction_ClearWatcher PyType_AddWatcher
    PyType_ClearWatcher PyType_Unwatch PyType_Watch PyUnstable_Code_GetExtra PyUnstable_Code_SetExtra
    PyABIInfo_Check PyMonitoring_EnterScope PyMonitoring_ExitScope PyRefTracer_SetTracer PyUnstable_AtExit
    PyUnstable_Eval_RequestCodeExtraIndex PyUnstable_PerfTrampoline_CompileCode
    PyUnstable_ThreadState_SetStackProtection`,
    fails("minus-one"),
  ],
  [
    `PyMonitoring_FireBranchEvent PyMonitoring_FireBranchLeftEvent PyMonitoring_FireBranchRightEvent
    PyMonitoring_FireCRaiseEvent PyMonitoring_FireCReturnEvent PyMonitoring_FireCallEvent
    PyMonitoring_FireExceptionHandledEvent PyMonitoring_FireJumpEvent PyMonitoring_FireLineEvent
    PyMonitoring_FirePyResumeEvent PyMonitoring_FirePyReturnEvent PyMonitoring_FirePyStartEvent
    PyMonitoring_FirePyThrowEvent PyMonitoring_FirePyUnwindEvent PyMonitoring_FirePyYieldEvent
    PyMonitoring_FireRaiseEvent PyMonitoring_FireReraiseEvent PyMonitoring_FireStopIterationEvent
    PyFrame_FastToLocalsWithError`,
    runsAndFails("minus-one"),
  ],
  ["PyFrame_FastToLocals PyFrame_LocalsToFast PyUnstable_GC_VisitObjects", RUNS_CODE],
  [
    `PyFrame_BlockPop PyFrame_BlockSetup PyThreadState_EnterTracing PyThreadState_LeaveTracing PyFunction_SetVectorcall
    PyRefTracer_GetTracer PyUnstable_InterpreterFrame_GetLasti PyUnstable_InterpreterFrame_GetLine
    PyUnstable_Type_AssignVersionTag PyUnstable_PerfTrampoline_SetPersistAfterFork PyUnstable_SetImmortal
    PyUnstable_Object_EnableDeferredRefcount PyUnstable_Object_IsUniqueReferencedTemporary
    PyUnstable_ThreadState_ResetStackProtection`,
    {},
  ],
  // It takes a reference only if it gives 1. The other outcome is for an object that is already dying.
  ["PyUnstable_TryIncRef", { acquires: [0], error: "zero" }],
];

const EMBEDDING: readonly Entry[] = [
  ["PyInit__imp", { result: { kind: "unknown" }, error: "null" }],
  ["PyImport_CreateModuleFromInitfunc", CALLS],
  ["PyUnstable_InterpreterState_GetMainModule", MAKES],
  ["PyImport_GetLazyImportsFilter", { result: NEW, error: "silent-null" }],
  [
    `PyImport_ImportFrozenModule PyImport_ImportFrozenModuleObject PyImport_SetLazyImportsFilter
    PyImport_SetLazyImportsMode PyRun_InteractiveLoop PyRun_InteractiveLoopFlags PyRun_InteractiveOne
    PyRun_InteractiveOneFlags PyRun_InteractiveOneObject PyConfig_GetInt PyUnicode_EncodeDecimal`,
    runsAndFails("minus-one"),
  ],
  [
    `PyOS_AfterFork PyOS_AfterFork_Child PyOS_AfterFork_Parent PyOS_BeforeFork PyOS_InitInterrupts
    PyMarshal_WriteObjectToFile PySys_AddWarnOptionUnicode PySys_SetArgv PySys_SetArgvEx PySys_SetPath Py_NewInterpreter
    Py_NewInterpreterFromConfig Py_RunMain`,
    RUNS_CODE,
  ],
  ["PyMarshal_ReadLongFromFile PyMarshal_ReadShortFromFile", fails("ambiguous-minus-one")],
  ["PyOS_Readline", { ...runsAndFails("ambiguous-null"), allocator: { family: "PyMem", role: "allocate" } }],
  ["Py_fopen", runsAndFails("null")],
  ["PyInterpreterGuard_FromCurrent PyInterpreterView_FromCurrent", fails("null")],
  [
    "PyOS_InterruptOccurred PySys_HasWarnOptions PyImport_GetLazyImportsMode PyUnicode_GET_DATA_SIZE PyUnicode_GET_SIZE",
    {},
  ],
  ["PyMarshal_WriteLongToFile PySignal_SetWakeupFd", PURE],
];

export const CAPI_TOOLING: readonly Entry[] = [...COMPILER, ...OBSERVERS, ...EMBEDDING];
