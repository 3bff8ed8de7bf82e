// The members of CPython's structs that the object layer does not keep in memory. C can read them, and not write them.
import { type Address, type CValue, Fault, type HostFunction, type Task, Unsupported } from "../machine";
import {
  boundary,
  getAttr,
  type Maybe,
  optionalAttr,
  PyAny,
  PyBuiltinFunction,
  PyInt,
  PyMethodDescriptor,
  PySet,
  PyStr,
  PyWeakRef,
  settle,
  unless,
} from "../objects";
import { CapiState } from "./state";

/** Undefined is null. */
type Read = (object: PyAny) => Maybe<PyAny | CValue | undefined>;

/** An attribute for which `None` stands for null. */
const optional = (name: string): Read =>
  function* (object) {
    const value = yield* optionalAttr(object, name);
    return value === object.py.None ? undefined : value;
  };
const object =
  (name: string): Read =>
  (owner) =>
    getAttr(owner, name);
const integer = (name: string): Read =>
  function* (owner) {
    return (yield* getAttr(owner, name)).downcast(PyInt)?.value;
  };

/** Members whose attributes have the same names, or those with `attribute` in place of the `*`. */
function members(read: (name: string) => Read, names: string, member = "*", attribute = "*"): Record<string, Read> {
  return Object.fromEntries(
    names.split(" ").map((name) => [member.replace("*", name), read(attribute.replace("*", name))]),
  );
}

const methodDefinition: Read = (owner) => {
  const isMethod = owner instanceof PyBuiltinFunction || owner instanceof PyMethodDescriptor;
  if (isMethod && owner.method.definition) return owner.method.definition;
  throw new Unsupported(`the \`PyMethodDef\` behind a built-in \`${owner.typeName}\` is not modelled`);
};

const ZONED: Record<string, Read> = {
  tzinfo: object("tzinfo"),
  fold: integer("fold"),
  *hastzinfo(moment) {
    return Number((yield* settle(optional("tzinfo")(moment))) !== undefined);
  },
};
const setSize: Read = (set) => set.downcast(PySet)?.size;

/** Of these, nothing but the header is in memory, so reading a member that is not listed is unsupported. */
const STRUCTS: Readonly<Record<string, Readonly<Record<string, Read>>>> = {
  PySetObject: { used: setSize },
  PyWeakReference: { wr_object: (reference) => reference.downcast(PyWeakRef)?.target ?? reference.py.None },
  PyCFunctionObject: { m_ml: methodDefinition, ...members(optional, "self module", "m_*", "__*__") },
  PyDescrObject: { d_type: object("__objclass__"), ...members(object, "name qualname", "d_*", "__*__") },
  PyMethodDescrObject: { d_method: methodDefinition },
  PyMemberDescrObject: {},
  PyGetSetDescrObject: {},
  PyWrapperDescrObject: {},

  PyStopIterationObject: members(object, "value"),
  PySystemExitObject: members(object, "code"),
  PyOSErrorObject: { myerrno: optional("errno"), ...members(optional, "strerror filename filename2") },
  PyImportErrorObject: members(optional, "msg name path"),
  PyAttributeErrorObject: members(optional, "obj name"),
  PySyntaxErrorObject: members(optional, "msg filename lineno offset text"),
  PyUnicodeErrorObject: { ...members(optional, "encoding object reason"), ...members(integer, "start end") },

  PyFunctionObject: {
    ...members(object, "code globals name qualname doc", "func_*", "__*__"),
    ...members(optional, "defaults kwdefaults closure module", "func_*", "__*__"),
  },
  PyCodeObject: {
    ...members(object, "co_name co_qualname co_filename co_varnames co_cellvars co_freevars"),
    ...members(integer, "co_argcount co_posonlyargcount co_kwonlyargcount co_firstlineno co_flags co_nlocals"),
  },
  PyFrameObject: { ...members(object, "f_code f_globals"), f_back: optional("f_back") },
  PyTracebackObject: { tb_next: optional("tb_next"), tb_frame: object("tb_frame"), tb_lineno: integer("tb_lineno") },
  PyCellObject: { ob_ref: (cell) => unless(cell.py, "ValueError", getAttr(cell, "cell_contents")) },
  _PyUnicodeWriter: {},
  PyGenObject: {},
  PyCoroObject: {},

  PyDateTime_Delta: members(integer, "days seconds microseconds"),
  PyDateTime_Date: {},
  PyDateTime_Time: ZONED,
  PyDateTime_DateTime: ZONED,
  _PyDateTime_BaseTZInfo: { hastzinfo: ZONED.hastzinfo as Read },
};

/** Before Python 3.11, the tag is all that some of them have. */
const TAGS: Readonly<Record<string, string>> = {
  _frame: "PyFrameObject",
  _traceback: "PyTracebackObject",
  _PyWeakReference: "PyWeakReference",
};

/** The object's header, the start of another struct, what every exception has, and a writer's hints and its null buffer. */
const IN_MEMORY =
  /^(ob_base|d_common|dict|args|notes|traceback|context|cause|suppress_context|weakreflist|overallocate|min_length|min_char|buffer)$/;

/** A member is a borrowed reference, so an object that was made for the occasion must outlive the read. */
function lend(value: PyAny): Address {
  const { py } = value;
  if (value.refcount > py.timesHeld(value)) return value.address;
  return (value instanceof PyStr ? py.intern(value.text) : CapiState.of(py).keep(value)).address;
}

/** The function that reads `Struct.member`; undefined if that is plain memory. */
export function fieldReader({ py }: CapiState, name: string): HostFunction | undefined {
  const [struct = "", member] = name.split(".");
  const known = Object.entries(STRUCTS).find(([each]) => each === (TAGS[struct] ?? struct))?.[1];
  if (!known || !member || IN_MEMORY.test(member)) return undefined;
  const read = known[member];
  return function* ({ arguments: [address] }): Task<CValue> {
    if (!read) throw new Unsupported(`\`${name}\` is not modelled.`);
    const owner = py.objectAt(Number(address));
    // Reading memory neither sees an exception nor sets one.
    const { pending } = py.thread;
    py.thread.pending = undefined;
    const result = yield* boundary(py, undefined, function* () {
      const value = yield* settle(read(owner));
      return value instanceof PyAny ? lend(value) : (value ?? 0);
    });
    if (result === undefined)
      throw new Fault("unchecked-downcast", `\`${name}\` is read in an object of type \`${owner.typeName}\``);
    py.thread.pending = pending;
    return result;
  };
}
