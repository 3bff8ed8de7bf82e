// What the API calls that set-up code uses do when they succeed.
import type { Call } from "../../../runtime/c";
import { builtinTypeNamed } from "../builtin-types";
import type { Activation } from "./expressions";
import {
  Cell,
  cellAt,
  isZero,
  newObject,
  numberOf,
  ONE,
  stringOf,
  truthOf,
  UNKNOWN_VALUE,
  type Value,
  ZERO,
} from "./storage";

export interface ApiCall {
  readonly name: string;
  readonly node: Call;
  readonly frame: Activation;
  /** Unknown if the call has too few arguments. */
  argument(index: number): Value;
}

type Effect = (call: ApiCall) => Value;

const effects = new Map<string, Effect>();

function define(names: string, effect: Effect): void {
  for (const name of names.split(/\s+/)) effects.set(name, effect);
}

function returning(result: Value, action: (call: ApiCall) => void): Effect {
  return (call) => {
    action(call);
    return result;
  };
}

function store(call: ApiCall, cell: Cell | undefined, index: number): void {
  if (cell) call.frame.run.journal.write(cell, call.argument(index), call.node.arguments[index]);
}

function attribute(owner: Value, name: Value): Cell | undefined {
  return owner.kind === "object" && name.kind === "string" ? owner.parts.child(`.${name.text}`) : undefined;
}

function setAttribute(call: ApiCall, owner: Value, name: Value, value: Value): void {
  const cell = attribute(owner, name);
  if (cell) call.frame.run.journal.write(cell, value, call.node);
  if (owner.kind === "object" && owner.module) call.frame.run.noteExport(owner.module, stringOf(name), value);
}

function getAttribute(owner: Value, name: Value): Value {
  const known = attribute(owner, name)?.stored?.value;
  if (known) return known;
  if (owner.kind !== "object" || !owner.imported) return newObject();
  const [module, text] = [owner.imported.name, stringOf(name)];
  const builtin = module === "builtins" && text ? builtinTypeNamed(text) : undefined;
  return newObject({ target: builtin ?? { kind: "imported", module, name: text }, imported: owner.imported });
}

function sequence(call: ApiCall, first: number, count: number = call.node.arguments.length - first): Value {
  const items = new Cell(undefined, false);
  for (let index = 0; index < count; index++) store(call, items.child(index), first + index);
  return newObject({ items });
}

function item(owner: Value, index: Value): Cell | undefined {
  const position = numberOf(index);
  return owner.kind === "object" && position !== undefined ? owner.items?.child(position) : undefined;
}

function buildValue(call: ApiCall, format: number): Value {
  const units = stringOf(call.argument(format))?.replace(/[\s,]/g, "") ?? "";
  if (/^[ONS]$/.test(units)) return call.argument(format + 1);
  return /^(\([ONS]*\)|[ONS]+)$/.test(units) ? sequence(call, format + 1) : newObject();
}

define("PyType_FromSpec", (call) => call.frame.run.createType(call, { spec: 0 }));
define("PyType_FromSpecWithBases", (call) => call.frame.run.createType(call, { spec: 0, bases: 1 }));
define("PyType_FromModuleAndSpec", (call) => call.frame.run.createType(call, { spec: 1, bases: 2 }));
define("PyType_FromMetaclass", (call) => call.frame.run.createType(call, { metaclass: 0, spec: 2, bases: 3 }));
define("HPyType_FromSpec", (call) => call.frame.run.createType(call, { spec: 1, parameters: 2 }));
define("HPyHelpers_AddType", (call) => {
  const type = call.frame.run.createType(call, { spec: 3, parameters: 4 });
  setAttribute(call, call.argument(1), call.argument(2), type);
  return ONE;
});
define(
  "PyType_Ready",
  returning(ZERO, (call) => call.frame.run.ready(call, call.argument(0))),
);
define("PyModule_AddType", (call) => {
  const type = call.argument(1);
  call.frame.run.ready(call, type);
  const target = type.kind === "object" ? type.target : undefined;
  const name = target?.kind === "defined" ? target.type.name?.value : stringOf(cellAt(type)?.child("tp_name").value);
  if (name) setAttribute(call, call.argument(0), { kind: "string", text: name.replace(/^.*\./, "") }, type);
  return ZERO;
});
define("PyModule_Create PyModule_Create2", (call) =>
  call.frame.run.createModule(call.argument(0), "single-phase", call),
);
define("PyModuleDef_Init", (call) => call.frame.run.createModule(call.argument(0), "multi-phase", call));

/** The calls that define something, from which set-up code is found when no init function reaches it. */
export const DEFINING_CALLS: ReadonlySet<string> = new Set(effects.keys());

define(
  "Py_SET_TYPE",
  returning(ZERO, (call) => store(call, cellAt(call.argument(0))?.child("ob_type"), 1)),
);

define("PyModule_GetState _PyModule_GetState", (call) => {
  const module = call.argument(0);
  if (module.kind !== "object") return UNKNOWN_VALUE;
  const cell = module.parts.child("state");
  cell.zeroed = true;
  return { kind: "address", cell };
});
define("PyType_GetModule PyType_GetModuleByDef PyState_FindModule", (call) => call.frame.run.moduleObject());
define("PyType_GetModuleState", (call) => ({
  kind: "address",
  cell: call.frame.run.moduleObject().parts.child("state"),
}));
define("PyImport_ImportModule PyImport_Import", (call) =>
  newObject({ imported: { name: stringOf(call.argument(0)) } }),
);
define("HPyImport_ImportModule", (call) => newObject({ imported: { name: stringOf(call.argument(1)) } }));

define(
  `PyModule_AddObject PyModule_AddObjectRef PyModule_Add PyObject_SetAttrString PyObject_SetAttr PyDict_SetItemString
   PyDict_SetItem`,
  returning(ZERO, (call) => setAttribute(call, call.argument(0), call.argument(1), call.argument(2))),
);
define(
  "HPy_SetAttr_s HPy_SetAttr HPy_SetItem_s",
  returning(ZERO, (call) => setAttribute(call, call.argument(1), call.argument(2), call.argument(3))),
);
define("PyObject_GetAttrString PyObject_GetAttr PyDict_GetItemString PyDict_GetItem PyMapping_GetItemString", (call) =>
  getAttribute(call.argument(0), call.argument(1)),
);
define("HPy_GetAttr_s HPy_GetAttr HPy_GetItem_s", (call) => getAttribute(call.argument(1), call.argument(2)));

// A module stands for its dictionary, and a C string for the `str` that is made from it.
define(
  `Py_NewRef Py_XNewRef PyModule_GetDict PyUnicode_FromString PyUnicode_InternFromString PyList_AsTuple
   PySequence_Tuple __builtin_expect`,
  (call) => call.argument(0),
);
define(
  `HPy_Dup HPy_AsPyObject HPy_FromPyObject HPyGlobal_Load HPyUnicode_FromString HPyTupleBuilder_Build
   HPyListBuilder_Build`,
  (call) => call.argument(1),
);
define("HPyField_Load", (call) => call.argument(2));
define(
  "HPyGlobal_Store",
  returning(ZERO, (call) => {
    store(call, cellAt(call.argument(1)), 2);
    const target = call.node.arguments[1];
    if (target?.kind === "address") call.frame.run.noteHolder(target.operand, call.argument(2));
  }),
);
define(
  "HPyField_Store",
  returning(ZERO, (call) => store(call, cellAt(call.argument(2)), 3)),
);
define(
  "Py_SETREF Py_XSETREF",
  returning(ZERO, (call) => store(call, cellAt(call.argument(0)), 1)),
);
define("Py_CLEAR", (call) => {
  const cell = cellAt(call.argument(0));
  if (cell) call.frame.run.journal.write(cell, ZERO, call.node);
  return ZERO;
});
define("HPy_IsNull HPyField_IsNull", (call) => {
  const truth = truthOf(call.argument(0));
  if (truth === undefined) return UNKNOWN_VALUE;
  return truth ? ZERO : ONE;
});
define(
  `Py_INCREF Py_XINCREF Py_DECREF Py_XDECREF HPy_Close PyErr_Occurred HPyErr_Occurred PyModule_AddIntConstant
   PyModule_AddStringConstant PyModule_AddFunctions`,
  () => ZERO,
);

define("PyTuple_Pack", (call) => sequence(call, 1));
define("HPyTuple_Pack", (call) => sequence(call, 2));
define("Py_BuildValue _Py_BuildValue_SizeT", (call) => buildValue(call, 0));
define("HPy_BuildValue", (call) => buildValue(call, 1));
define("PyTuple_New PyList_New HPyTupleBuilder_New HPyListBuilder_New", (call) => sequence(call, 0, 0));
define("HPyTuple_FromArray", (call) => {
  const [first, count] = [cellAt(call.argument(1)), numberOf(call.argument(2))];
  if (!first || count === undefined) return newObject();
  const items = new Cell(undefined, false);
  for (let index = 0; index < count; index++) {
    call.frame.run.spend();
    items.child(index).stored = first.sibling(index)?.stored;
  }
  return newObject({ items });
});
define(
  "PyTuple_SetItem PyTuple_SET_ITEM PyList_SetItem PyList_SET_ITEM",
  returning(ZERO, (call) => store(call, item(call.argument(0), call.argument(1)), 2)),
);
define(
  "HPyTupleBuilder_Set HPyListBuilder_Set",
  returning(ZERO, (call) => store(call, item(call.argument(1), call.argument(2)), 3)),
);
define("PyTuple_GetItem", (call) => item(call.argument(0), call.argument(1))?.value ?? newObject());
define("PyTuple_GET_ITEM", (call) => {
  const cell = item(call.argument(0), call.argument(1));
  return cell ? { kind: "address", cell } : UNKNOWN_VALUE;
});

define("malloc PyMem_Malloc PyMem_RawMalloc", () => ({ kind: "address", cell: new Cell(undefined, false).child(0) }));
define("calloc PyMem_Calloc PyMem_RawCalloc", () => ({ kind: "address", cell: new Cell(undefined, true).child(0) }));
define("memset", (call) => {
  const cell = wholeObject(call.argument(0));
  if (cell) call.frame.run.journal.fill(cell, isZero(call.argument(1)) ? ZERO : UNKNOWN_VALUE);
  return call.argument(0);
});
define("memcpy memmove", (call) => {
  const [target, source] = [wholeObject(call.argument(0)), wholeObject(call.argument(1))];
  const value: Value = source ? { kind: "aggregate", cell: source } : UNKNOWN_VALUE;
  if (target && source) call.frame.run.journal.write(target, value, call.node);
  else if (target) call.frame.run.journal.fill(target, value);
  return call.argument(0);
});

/** For a pointer to an array's first element, the array. */
function wholeObject(pointer: Value): Cell | undefined {
  const cell = pointer.kind === "address" ? pointer.cell : undefined;
  return cell?.key === 0 ? cell.parent : cell;
}

export const API_EFFECTS: ReadonlyMap<string, Effect> = effects;
