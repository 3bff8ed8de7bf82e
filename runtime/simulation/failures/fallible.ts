// Which calls may be made to fail. The facts say how a call reports failure; this says when a failure is real.
import { type ApiFacts, apiFacts } from "../../api";
import type { CValue } from "../../machine";
import { type PyAny, PyType, TypeFlag } from "../../objects";

/** `allocation`: memory ran out. `call`: the Python code that the call runs raised. */
export type FailureKind = "allocation" | "call";

/** One call, as it is about to be made. HPy's `ctx` is left out. */
export interface Operands {
  readonly values: readonly CValue[];
  object(index: number): PyAny | undefined;
}

export interface Fallible {
  readonly facts: ApiFacts;
  readonly kind: FailureKind;
  /** A small integer, an empty tuple or an attribute that exists takes no memory, so only a new result counts. */
  readonly needsNewResult: boolean;
  readonly appliesTo?: (operands: Operands) => boolean;
}

const RUNS_PYTHON =
  /^_?Py(Object|Eval)_(Call|Vectorcall|FastCall)|^HPy_(Call|EvalCode)|^H?PyImport_Import|^H?PyErr_(Warn|ResourceWarning)|^PyErr_CheckSignals$/;

/** They grow a container, or make a `str` of a C string, whatever they return. */
const ALLOCATES = new RegExp(
  [
    "^H?PyList_(Append|Insert|Extend)$",
    "^PyDict_(SetItem|SetDefault|SetDefaultRef|Update|Merge)$",
    "^Py(Object|Dict|Mapping)_(Get|Set|Del)(Attr|Item)String(Ref)?$",
    "^HPy_(Get|Set|Del)(Attr|Item)_s$",
    "^PyModule_(Add|Create|SetDocString)",
    "^H?PyType_From",
    "^H?PyErr_NewException",
    "^PyUnicodeWriter_(Create|Write|Format)",
    "^(PySet_Add|PyByteArray_Resize|_PyBytes_Resize|HPyTracker_Add|HPyHelpers_AddType)$",
  ].join("|"),
);

const isDict = ({ object }: Operands): boolean => object(0)?.typeName === "dict";
const hasSize = ({ values }: Operands): boolean => Number(values.at(-1)) !== 0;

const CONDITIONS: ReadonlyMap<string, (operands: Operands) => boolean> = new Map([
  ["PyObject_SetItem", isDict],
  ["HPy_SetItem", isDict],
  ["HPy_SetItem_i", isDict],
  // With a size of 0 they free the block.
  ["realloc", hasSize],
  ["reallocarray", hasSize],
  ["PyType_Ready", ({ object }) => !object(0)?.downcast(PyType)?.hasFlag(TypeFlag.READY)],
]);

/** Undefined for a function that fails only when its arguments are wrong, or never. */
export function fallible(name: string): Fallible | undefined {
  const facts = apiFacts(/\btp_alloc\b/.test(name) ? "PyType_GenericAlloc" : name.replace(/^__builtin_/, ""));
  if (!facts || ["never", "always", "unknown"].includes(facts.error)) return undefined;
  const allocation = { facts, kind: "allocation", needsNewResult: false } as const;
  const appliesTo = CONDITIONS.get(facts.name);
  if (appliesTo) return { ...allocation, appliesTo };
  if (facts.allocator || facts.name === "PyThread_allocate_lock") return allocation;
  // A null with no exception means "absent", which the caller may rightly rule out.
  if (facts.error === "silent-null") return undefined;
  if (RUNS_PYTHON.test(name)) return { ...allocation, kind: "call" };
  if (ALLOCATES.test(name)) return allocation;
  // These hand over an item that exists, and may be its only owner.
  if (name === "PySet_Pop" || facts.error !== "null") return undefined;
  return facts.result.kind === "new" ? { ...allocation, needsNewResult: true } : undefined;
}
