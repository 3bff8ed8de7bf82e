// What each call does for the object that is dying.
import { apiFacts } from "../../../runtime/api";
import { isSelf } from "../../model";
import type { Point } from "./paths";

export type Role =
  | "untrack"
  | "track"
  | "finalize"
  | "trashcan"
  | "clear-weakrefs"
  /** Of any reference. */
  | "release"
  /** A `tp_clear` that is not the extension's. */
  | "clear-base"
  /** Of the instance's memory. */
  | "free"
  /** A `tp_dealloc` that is not the extension's. */
  | "delegate"
  /** One of the user's functions, whose calls follow in the trace. */
  | "helper"
  /** Code that was not read, which is given the instance and may do anything to it. */
  | "unseen"
  /** Reads a type or a header. */
  | "query"
  | "other";

const ON_INSTANCE: readonly (readonly [RegExp, Role])[] = [
  [/^_?PyObject_GC_(UnTrack|UNTRACK)$/, "untrack"],
  [/^_?PyObject_GC_(Track|TRACK)$/, "track"],
  [/^PyObject_CallFinalizer(FromDealloc)?$/, "finalize"],
  [/^(Py(Unstable_)?Object_ClearWeakRefs\w*|_PyWeakref_ClearWeakRefs\w*)$/, "clear-weakrefs"],
  [/^(PyObject_(GC_Del|Free|Del)|PyMem_(Raw)?Free|free)$/, "free"],
];
const ON_ANYTHING: readonly (readonly [RegExp, Role])[] = [
  [/^Py_TRASHCAN_/, "trashcan"],
  [/^(Py_(X?DECREF|DecRef|CLEAR|X?SETREF)|_?PyObject_ClearManagedDict)$/, "release"],
  [
    /^(Py_(TYPE|IS_TYPE|REFCNT|SIZE|Is\w+)|PyType_(Get\w+|HasFeature|IS_GC|IsSubtype|SUPPORTS_WEAKREFS)|PyObject_(GC_Is\w+|IS_GC|TypeCheck|GetTypeData)|Py\w+_Check(Exact)?|PyModule_GetState|__builtin_expect|__assert_fail)$/,
    "query",
  ],
];
const SLOTS: ReadonlyMap<string | undefined, Role> = new Map([
  ["tp_dealloc", "delegate"],
  ["tp_clear", "clear-base"],
  ["tp_finalize", "finalize"],
  ["tp_del", "finalize"],
]);

/** The name of the built-in function that is called, or "". */
export function apiName(point: Point): string {
  return point.kind === "call" && point.callee?.symbol.origin === "builtin" ? point.callee.symbol.name : "";
}

export function roleOf(point: Point): Role {
  if (point.kind !== "call") return "other";
  const { callee, slot, arguments: values } = point;
  const onInstance = values[0]?.some(isSelf) ?? false;
  if (slot === "tp_free" && onInstance) return "free";
  if (callee?.definition) return "helper";
  const bySlot = onInstance ? SLOTS.get(slot) : undefined;
  const name = callee?.symbol.name ?? "";
  const known = bySlot ?? [...(onInstance ? ON_INSTANCE : []), ...ON_ANYTHING].find(([names]) => names.test(name))?.[1];
  if (known) return known;
  if (callee?.symbol.origin === "compiler" || apiFacts(apiName(point))) return "other";
  const reachesInstance = values.flat().some((meaning) => isSelf(meaning.kind === "bundle" ? meaning.inner : meaning));
  return reachesInstance ? "unseen" : "other";
}
