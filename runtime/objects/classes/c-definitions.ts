// Reads C's tables of methods, getsets and members, and calls what they point to.
import { callPointer, type Task } from "../../machine/task";
import type { Address, CValue } from "../../machine/value";
import { reattach, resultFromC, statusFromC } from "../boundary";
import type { PyAny } from "../object";
import { argumentVector, keywordsToDict } from "../protocols/call";
import type { Python } from "../python";
import { type PyMember, readMemberDef } from "../storage/member";
import type { Callee, GetSet, Method } from "./definition";
import type { Arguments, Keywords } from "./slots";

export const MethodFlag = {
  VARARGS: 0x1,
  KEYWORDS: 0x2,
  NOARGS: 0x4,
  O: 0x8,
  CLASS: 0x10,
  STATIC: 0x20,
  COEXIST: 0x40,
  FASTCALL: 0x80,
  METHOD: 0x200,
} as const;

interface Convention {
  readonly accepts: Method["accepts"];
  /** What C gets after `self`. */
  pass(py: Python, args: Arguments, kwargs: Keywords | undefined, callee: Callee): CValue[];
}

function fastWithKeywords(py: Python, args: Arguments, kwargs: Keywords | undefined): CValue[] {
  const { vector, names } = argumentVector(py, args, kwargs);
  return [vector, args.length, names];
}

const CONVENTIONS: Readonly<Record<number, Convention>> = {
  [MethodFlag.NOARGS]: { accepts: "nothing", pass: () => [0] },
  [MethodFlag.O]: { accepts: "one", pass: (_py, args) => args.map(({ address }) => address) },
  [MethodFlag.VARARGS]: { accepts: "positional", pass: (py, args) => [py.tuple(args).address] },
  [MethodFlag.VARARGS | MethodFlag.KEYWORDS]: {
    accepts: "anything",
    pass: (py, args, kwargs) => [py.tuple(args).address, kwargs?.size ? keywordsToDict(py, kwargs).address : 0],
  },
  [MethodFlag.FASTCALL]: { accepts: "positional", pass: (py, args) => [argumentVector(py, args).vector, args.length] },
  [MethodFlag.FASTCALL | MethodFlag.KEYWORDS]: { accepts: "anything", pass: fastWithKeywords },
  [MethodFlag.METHOD | MethodFlag.FASTCALL | MethodFlag.KEYWORDS]: {
    accepts: "anything",
    pass: (py, args, kwargs, { owner }) => [owner?.address ?? 0, ...fastWithKeywords(py, args, kwargs)],
  },
};

const BINDING_FLAGS = MethodFlag.CLASS | MethodFlag.STATIC;
const CONVENTION_FLAGS = Object.keys(CONVENTIONS).reduce((all, flags) => all | Number(flags), 0);

export interface NamedMethod {
  readonly name: string;
  readonly method: Method;
  /** The `METH_*` bits. */
  readonly flags: number;
}

function optionalText(py: Python, location: Address): string | undefined {
  const pointer = py.memory.readPointer(location);
  return pointer === 0 ? undefined : py.readText(pointer);
}

function* callForObject(py: Python, target: Address, values: readonly CValue[]): Task<PyAny> {
  const result = yield* callPointer(target, ...values);
  if (!py.thread.attached) yield* reattach(py, target);
  return resultFromC(py, Number(result ?? 0), target);
}

export function methodFromDef(py: Python, definition: Address): NamedMethod {
  const at = (field: string): Address => definition + py.layout.offset("PyMethodDef", field);
  const name = optionalText(py, at("ml_name")) ?? "";
  const flags = py.memory.readInt(at("ml_flags"), 4, true);
  const convention = CONVENTIONS[flags & CONVENTION_FLAGS];
  if (!convention) throw py.error("SystemError", `${name}() method: bad call flags`);
  if ((flags & BINDING_FLAGS) === BINDING_FLAGS) throw py.error("ValueError", "method cannot be both class and static");
  const implementation = at("ml_meth");
  const method: Method = {
    accepts: convention.accepts,
    binding: flags & MethodFlag.CLASS ? "class" : flags & MethodFlag.STATIC ? "static" : undefined,
    doc: optionalText(py, at("ml_doc")),
    definition,
    needsClass: (flags & MethodFlag.METHOD) !== 0,
    takesTuple: (flags & MethodFlag.VARARGS) !== 0,
    call(_py, self, args, kwargs, callee) {
      const values = [callee.hasSelf ? self.address : 0, ...convention.pass(py, args, kwargs, callee)];
      return callForObject(py, py.memory.readPointer(implementation), values);
    },
  };
  return { name, method, flags };
}

export function getSetFromDef(py: Python, definition: Address): { readonly name: string; readonly getset: GetSet } {
  const at = (field: string): Address => definition + py.layout.offset("PyGetSetDef", field);
  const [getter = 0, setter = 0, closure = 0] = ["get", "set", "closure"].map((field) =>
    py.memory.readPointer(at(field)),
  );
  function* set(_py: Python, self: PyAny, value: PyAny | undefined): Task<void> {
    statusFromC(py, Number((yield* callPointer(setter, self.address, value?.address ?? 0, closure)) ?? 0), setter);
  }
  const getset: GetSet = {
    doc: optionalText(py, at("doc")),
    get: getter === 0 ? undefined : (_py, self) => callForObject(py, getter, [self.address, closure]),
    set: setter === 0 ? undefined : set,
  };
  return { name: optionalText(py, at("name")) ?? "", getset };
}

/** The entries of an array that ends with a null name. */
function entriesOf(py: Python, table: Address, struct: string): Address[] {
  const entries: Address[] = [];
  const size = py.layout.sizeOf(struct);
  for (let entry = table; entry !== 0 && py.memory.readPointer(entry) !== 0; entry += size) entries.push(entry);
  return entries;
}

export function readMethodTable(py: Python, table: Address): NamedMethod[] {
  return entriesOf(py, table, "PyMethodDef").map((entry) => methodFromDef(py, entry));
}

export function readGetSetTable(py: Python, table: Address): Record<string, GetSet> {
  const entries = entriesOf(py, table, "PyGetSetDef").map((entry) => getSetFromDef(py, entry));
  // The first of two entries with one name wins.
  return Object.fromEntries(
    entries.map(({ name }) => [name, entries.find((entry) => entry.name === name)?.getset ?? {}]),
  );
}

export function readMemberTable(py: Python, table: Address): PyMember[] {
  return entriesOf(py, table, "PyMemberDef").map((entry) => readMemberDef(py, entry));
}

/** A docstring may start with `name(signature)`, a line of `--` and a blank line, which `__doc__` leaves out. */
export function splitDoc(
  name: string,
  doc: string | undefined,
): { readonly text?: string; readonly signature?: string } {
  const short = name.slice(name.lastIndexOf(".") + 1);
  const marker = ")\n--\n\n";
  const end = doc?.startsWith(`${short}(`) ? doc.indexOf(marker) : -1;
  if (doc === undefined || end < 0 || doc.slice(0, end).includes("\n\n")) return { text: doc || undefined };
  return { text: doc.slice(end + marker.length) || undefined, signature: doc.slice(short.length, end + 1) };
}
