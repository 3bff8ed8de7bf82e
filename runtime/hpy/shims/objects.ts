// What any object offers: attributes, items, text, comparison.
import { Fault, type Task } from "../../machine";
import {
  ascii,
  attributeName,
  badInternalCall,
  bytesFromObject,
  COMPARE_OPS,
  type CompareOp,
  call,
  compare,
  contains,
  getAttr,
  getItem,
  hash,
  isTrue,
  length,
  type PyAny,
  PyInt,
  PyList,
  PySequence,
  type Python,
  repr,
  reprText,
  richCompare,
  setAttr,
  setItem,
  sizeToC,
  str,
} from "../../objects";
import { CHECKED, OBJECT, OPTIONAL, type Parameter, STRING, VALUE, WIDE } from "./parameters";
import { type Shim, type Shims, shim } from "./shim";

const INDEX: Parameter<PyAny> = (caller, call, index) => caller.py.int(WIDE(caller, call, index));

const OPERATOR: Parameter<CompareOp> = (caller, call, index) => {
  const value = VALUE(caller, call, index);
  const operator = COMPARE_OPS[value];
  if (operator) return operator;
  throw new Fault("undefined-behaviour", `\`${caller.name}\` is given ${value}, which is not a comparison`);
};

function* hasAttribute(py: Python, object: PyAny, name: PyAny): Task<boolean> {
  try {
    yield* getAttr(object, attributeName(py, name));
    return true;
  } catch (error) {
    py.caught(error);
    return false;
  }
}

/** A list releases the item that it replaces without looking, and those of a new list are null. */
function assignItem(container: PyAny, key: PyAny, value: PyAny): Task<void> {
  if (container instanceof PyList && key instanceof PyInt) {
    const position = Number(key.value) + (key.value < 0n ? container.length : 0);
    if (position >= 0 && position < container.length && !container.peek(position)) {
      const message = `item ${position} of a list from \`HPyList_New\` is null, and cannot be replaced: use an \`HPyListBuilder\``;
      throw new Fault("unchecked-null", message);
    }
  }
  return setItem(container, key, value);
}

function attributeShims(suffix: string, name: Parameter<PyAny>): Shims {
  return {
    [`HPy_GetAttr${suffix}`]: shim([OBJECT, name], ({ py }, object, key) => getAttr(object, attributeName(py, key))),
    [`HPy_HasAttr${suffix}`]: shim([OBJECT, name], ({ py }, object, key) => hasAttribute(py, object, key)),
    [`HPy_SetAttr${suffix}`]: shim([OBJECT, name, OPTIONAL], ({ py }, object, key, value) =>
      setAttr(object, attributeName(py, key), value),
    ),
    [`HPy_DelAttr${suffix}`]: shim([OBJECT, name], ({ py }, object, key) =>
      setAttr(object, attributeName(py, key), undefined),
    ),
  };
}

function itemShims(suffix: string, key: Parameter<PyAny>): Shims {
  return {
    [`HPy_GetItem${suffix}`]: shim([CHECKED, key], (_, container, at) => getItem(container, at)),
    [`HPy_SetItem${suffix}`]: shim([CHECKED, key, CHECKED], (_, container, at, value) =>
      assignItem(container, at, value),
    ),
    [`HPy_DelItem${suffix}`]: shim([CHECKED, key], (_, container, at) => setItem(container, at, undefined)),
  };
}

const describing = (describe: (object: PyAny) => Task<PyAny>): Shim =>
  shim([OPTIONAL], ({ py }, object) => (object ? describe(object) : py.str("<NULL>")));

export const OBJECTS: Shims = {
  ...attributeShims("", OBJECT),
  ...attributeShims("_s", STRING),
  ...itemShims("", CHECKED),
  ...itemShims("_i", INDEX),
  ...itemShims("_s", STRING),
  HPy_Contains: shim([OBJECT, OPTIONAL], ({ hpy, py }, container, item) => {
    if (item) return contains(container, item);
    // A sequence only compares with it, which checks; anything else reads it.
    if (!(container instanceof PySequence)) throw hpy.nullHandle();
    if (container.length > 0) throw badInternalCall(py);
    return false;
  }),
  HPy_Length: shim([CHECKED], function* (_, object) {
    return sizeToC(yield* length(object));
  }),
  HPy_IsTrue: shim([OBJECT], (_, object) => isTrue(object)),
  HPy_Hash: shim([OBJECT], (_, object) => hash(object)),
  HPy_Type: shim([CHECKED], (_, object) => object.type),
  HPy_RichCompare: shim([CHECKED, CHECKED, OPERATOR], (_, a, b, operator) => richCompare(a, b, operator)),
  HPy_RichCompareBool: shim([CHECKED, CHECKED, OPERATOR], (_, a, b, operator) => compare(a, b, operator)),
  HPy_Repr: describing(repr),
  HPy_Str: describing(str),
  HPy_ASCII: describing(ascii),
  HPy_Bytes: shim([OPTIONAL], ({ py }, object) => {
    if (!object) return py.bytes(new TextEncoder().encode("<NULL>"));
    return object.type.lookup("__bytes__") ? call(py.types.bytes, [object]) : bytesFromObject(object);
  }),
  _HPy_Dump: shim([OPTIONAL], function* ({ py }, object) {
    const fields = object && { refcount: object.refcount, "type name": object.typeName, repr: yield* reprText(object) };
    const lines = Object.entries(fields ?? {}).map(([field, value]) => `object ${field.padEnd(9)}: ${value}\n`);
    py.machine.write("stderr", new TextEncoder().encode(lines.join("") || "<object at NULL>\n"));
  }),
};
