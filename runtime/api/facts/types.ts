import type { ApiFamily } from "../catalogue";

/** Arguments are counted from 0, and HPy's `ctx` is one of them. */
export type ArgumentIndex = number;

export type Ownership =
  /** The caller must release or close it. */
  | { readonly kind: "new" }
  /** Valid while that argument is; with no argument, the interpreter keeps it alive. */
  | { readonly kind: "borrowed"; readonly from: ArgumentIndex | undefined }
  /** Not a reference, or always null. */
  | { readonly kind: "none" }
  /** A reference that the table says nothing of. It is not to be judged. */
  | { readonly kind: "unknown" };

/** How a call says that it failed. */
export type ErrorValue =
  | "never"
  /** `NULL` or `HPy_NULL`, with an exception set. */
  | "null"
  /** Null, with an exception only if it failed: it may also mean "absent" or "exhausted". */
  | "ambiguous-null"
  /** Null, and no exception is set. */
  | "silent-null"
  /** It sets an exception and gives its error value, every time. */
  | "always"
  | "minus-one"
  /** -1, which is also a valid result. */
  | "ambiguous-minus-one"
  | "zero"
  | "nonzero"
  | "unknown";

export type AllocatorFamily = "malloc" | "PyMem_Raw" | "PyMem" | "PyObject" | "PyObject_GC";

export interface Allocator {
  readonly family: AllocatorFamily;
  readonly role: "allocate" | "reallocate" | "free";
}

/** A reference written through a pointer argument. */
export interface Output {
  readonly argument: ArgumentIndex;
  readonly ownership: Ownership;
}

/** What an integer result is when the call does not fail. */
export type SuccessValue = "zero" | "boolean" | "natural" | "any";

/** What it takes for a call to fail. */
export type FailureCause =
  /** An allocation that fails, or C text that is not UTF-8. Calls that cannot fail have this too. */
  | "memory"
  /** That, or an argument of the wrong type or an index out of range. */
  | "type"
  /** It can fail with well-typed arguments. */
  | "anything";

/** A kind of object that some calls demand. `isKindOf` says which of them include which. */
export type ConcreteType =
  | "tuple"
  | "list"
  /** A list or a tuple. */
  | "fast-sequence"
  | "dict"
  | "set"
  | "frozenset"
  /** A set or a frozenset. */
  | "any-set"
  | "str"
  | "bytes"
  | "bytearray"
  | "memoryview"
  | "int"
  | "bool"
  | "float"
  | "complex"
  | "slice"
  | "type"
  | "module"
  | "capsule"
  | "cell"
  | "code"
  | "function"
  | "builtin-function"
  | "method"
  | "instance-method"
  | "weakref"
  | "iterator"
  | "exception"
  | "date"
  | "datetime"
  | "time"
  | "timedelta";

export interface Expectation {
  readonly argument: ArgumentIndex;
  readonly type: ConcreteType;
  /** Whether the call survives an object of another type. If not, it reads that object as if it were of this one. */
  readonly checked: boolean;
}

/** What a function, or a macro that stays a call, does. */
export interface ApiFacts {
  readonly name: string;
  readonly family: ApiFamily;
  readonly result: Ownership;
  /** A new result has another owner too, which outlives the call: `sys.modules`, the container it was read from. */
  readonly resultKept: boolean;
  readonly outputs: readonly Output[];
  /** The call takes over these references, even if it fails. A pointer to a reference stands for that reference. */
  readonly steals: readonly ArgumentIndex[];
  readonly stealsOnSuccess: readonly ArgumentIndex[];
  /** `Py_DECREF`, `HPy_Close`. For `Py_CLEAR` and `Py_SETREF` the argument points to the reference. */
  readonly releases: readonly ArgumentIndex[];
  /** `Py_INCREF`: the caller owns one more reference to these. */
  readonly acquires: readonly ArgumentIndex[];
  /** On success the callee, a container or the result keeps a reference of its own to these. */
  readonly retains: readonly ArgumentIndex[];
  /** From this argument on, each is retained, and null crashes: the items of `PyTuple_Pack`. */
  readonly packsFrom: ArgumentIndex | undefined;
  /** Containers that may drop items. */
  readonly changes: readonly ArgumentIndex[];
  /** The result is a buffer that this argument owns. */
  readonly pointsInto: ArgumentIndex | undefined;
  /** Objects, handles and C strings for which null crashes a release build. One that is in none of these three lists may be null. */
  readonly crashesOnNull: readonly ArgumentIndex[];
  /** Null makes the call fail with an exception set. */
  readonly raisesOnNull: readonly ArgumentIndex[];
  /** Null means "delete": the value of `PyObject_SetAttr`. */
  readonly deletesOnNull: readonly ArgumentIndex[];
  readonly expects: readonly Expectation[];
  readonly resultType: ConcreteType | undefined;
  /** It is true only if its object is of this type: `PyList_Check`, `PyList_CheckExact`, `HPyList_Check`. */
  readonly tests: ConcreteType | undefined;
  readonly error: ErrorValue;
  readonly failsOn: FailureCause;
  readonly success: SuccessValue;
  /** It reaches the interpreter, so the thread must be attached. */
  readonly needsThread: boolean;
  /** It attaches or detaches the thread. Those that attach reach the interpreter with `needsThread` false. */
  readonly attachment: "attach" | "detach" | undefined;
  /** It can run arbitrary code: a method, a finalizer, a warning filter. A collection on allocation is not counted. */
  readonly runsCode: boolean;
  readonly allocator: Allocator | undefined;
  /** What takes its place in HPy 0.9. */
  readonly hpy: string | undefined;
  readonly noReturn: boolean;
  /** False if the name has no entry, and these are cautious defaults for its family. */
  readonly listed: boolean;
}
