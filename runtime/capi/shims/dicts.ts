// `dict`, `set` and `frozenset`.
import type { Task } from "../../machine";
import {
  badInternalCall,
  getAttr,
  importModule,
  isMapping,
  iter,
  newMappingProxy,
  newSet,
  type PyAny,
  PyDict,
  PySequence,
  type PySet,
  updateDict,
} from "../../objects";
import { A_DICT, A_SET } from "../kinds";
import { callIn } from "../library";
import {
  assumed,
  FLAG,
  OBJECT,
  OPTIONAL,
  OUTPUT,
  type Parameter,
  POINTER,
  REQUIRED,
  RESULT,
  SIZE_OUTPUT,
  STRING,
  tested,
} from "../parameters";
import { type Caller, family, leaf, named, type Shims, shim } from "../shim";
import { dictContents } from "./abstract";
import { swallowing } from "./objects";

const DICT = tested(A_DICT);
const REQUIRED_DICT = tested(A_DICT, badInternalCall, REQUIRED);

/** Each function with a key as an object, and as a C string. */
function keyed(suffix: string, key: Parameter<PyAny>): Shims {
  return {
    [`PyDict_GetItem${suffix}`]: shim([OBJECT, key], function* (caller, dict, wanted) {
      const { py } = caller;
      const pending = py.takePending();
      const value = dict instanceof PyDict ? yield* swallowing(caller, () => dict.get(wanted)) : undefined;
      py.restorePending(pending);
      return value;
    }),
    [`PyDict_GetItem${suffix}Ref`]: shim([DICT, key, RESULT], function* (_, dict, wanted, result) {
      return result(yield* dict.get(wanted));
    }),
    [`PyDict_SetItem${suffix}`]: shim([DICT, key, OBJECT], (_, dict, wanted, value) => dict.set(wanted, value)),
    [`PyDict_DelItem${suffix}`]: shim([DICT, key], function* ({ py }, dict, wanted) {
      if (!(yield* dict.delete(wanted))) throw py.error("KeyError", wanted);
    }),
    [`PyDict_Contains${suffix}`]: shim([assumed(A_DICT), key], function* (_, dict, wanted) {
      return (yield* dict.get(wanted)) !== undefined;
    }),
    [`PyDict_Pop${suffix}`]: shim([DICT, key, RESULT], function* (_, dict, wanted, result) {
      return result(dict.size === 0 ? undefined : yield* dict.delete(wanted));
    }),
  };
}

function* merge(_: Caller, dict: PyDict, source: PyAny, override: boolean = true): Task<void> {
  if (!(source instanceof PyDict)) yield* getAttr(source, "keys");
  yield* updateDict(dict, source, override);
}

export const DICTS: Shims = {
  ...keyed("", OBJECT),
  ...keyed("String", STRING),
  ...named(
    "PyDict_New _PyDict_NewPresized",
    shim([], ({ py }) => py.dict()),
  ),
  PyDict_Copy: shim([REQUIRED_DICT], function* ({ py }, dict) {
    if (dict.type === py.types.dict) return dict.copy();
    const copy = py.dict();
    yield* updateDict(copy, dict);
    return copy;
  }),
  PyDict_Size: shim([REQUIRED_DICT], (_, dict) => dict.size),
  PyDict_GET_SIZE: leaf([assumed(A_DICT)], (_, dict) => dict.size),
  PyDict_Clear: shim([OBJECT], (_, dict) => dict.downcast(PyDict)?.clear()),
  ...named(
    "PyDict_GetItemWithError _PyDict_GetItem_KnownHash",
    shim([DICT, OBJECT], (_, dict, key) => dict.get(key)),
  ),
  _PyDict_GetItemStringWithError: shim([DICT, STRING], (_, dict, key) => dict.get(key)),
  _PyDict_SetItem_KnownHash: shim([DICT, OBJECT, OBJECT], (_, dict, key, value) => dict.set(key, value)),
  PyDict_SetDefault: shim([DICT, OBJECT, OBJECT], (_, dict, key, fallback) => dict.setDefault(key, fallback)),
  PyDict_SetDefaultRef: shim([DICT, OBJECT, OBJECT, RESULT], function* (_, dict, key, fallback, result) {
    const { size } = dict;
    result(yield* dict.setDefault(key, fallback));
    return dict.size === size;
  }),
  PyDict_Next: leaf([OBJECT, POINTER, OUTPUT, OUTPUT], ({ py }, dict, cursor, key, value) => {
    const entry = dict.downcast(PyDict)?.entryFrom(py.memory.readInt(cursor, 8, true));
    if (!entry) return false;
    py.memory.writeInt(cursor, 8, entry.position + 1);
    return key(entry.key) && value(entry.value);
  }),
  ...family("PyDict_*", { Keys: "keys", Values: "values", Items: "items" } as const, (part) =>
    shim([REQUIRED_DICT], (_, dict) => dictContents(dict, part)),
  ),
  PyDict_Update: shim([REQUIRED_DICT, REQUIRED], merge),
  PyDict_Merge: shim([REQUIRED_DICT, REQUIRED, FLAG], merge),
  PyDict_MergeFromSeq2: shim([assumed(A_DICT), OBJECT, FLAG], function* (_, dict, pairs, override) {
    yield* updateDict(dict, yield* iter(pairs), override);
  }),
  _PyDict_Pop: shim([assumed(A_DICT), OBJECT, OPTIONAL], function* ({ py }, dict, key, fallback) {
    const value = (dict.size === 0 ? undefined : yield* dict.delete(key)) ?? fallback;
    if (!value) throw py.error("KeyError", key);
    return value;
  }),
  PyODict_New: shim([], ({ py }) => callIn(py, "collections", "OrderedDict")),
  PyODict_SetItem: shim([assumed(A_DICT), OBJECT, OBJECT], (_, dict, key, value) => dict.set(key, value)),
  PyODict_DelItem: shim([assumed(A_DICT), OBJECT], function* ({ py }, dict, key) {
    if (!(yield* dict.delete(key))) throw py.error("KeyError", key);
  }),
  ...family("PyODict_Check*", { "": false, Exact: true }, (exact) =>
    shim([OBJECT], function* ({ py }, { type }) {
      const ordered: PyAny = yield* getAttr(yield* importModule(py, "collections"), "OrderedDict");
      return type.mro.slice(0, exact ? 1 : undefined).some((base) => base === ordered);
    }),
  ),
  PyDictProxy_New: shim([OBJECT], ({ py }, mapping) => {
    if (isMapping(mapping) && !(mapping instanceof PySequence)) return newMappingProxy(mapping);
    throw py.error("TypeError", `mappingproxy() argument must be a mapping, not ${mapping.typeName}`);
  }),
};

const ANY_SET = tested(A_SET);

const MUTABLE_SET: Parameter<PySet> = (caller, call, index) => {
  const set = ANY_SET(caller, call, index);
  if (set.frozen) throw badInternalCall(caller.py);
  return set;
};

export const SETS: Shims = {
  PySet_New: shim([OPTIONAL], ({ py }, source) => newSet(py, source)),
  PyFrozenSet_New: shim([OPTIONAL], ({ py }, source) => newSet(py, source, py.types.frozenset)),
  PySet_Size: shim([ANY_SET], (_, set) => set.size),
  PySet_GET_SIZE: leaf([assumed(A_SET)], (_, set) => set.size),
  PySet_Contains: shim([ANY_SET, OBJECT], (_, set, key) => set.has(key)),
  PySet_Add: shim([ANY_SET, OBJECT], ({ py }, set, key) => {
    if (set.frozen && set.refcount !== 1) throw badInternalCall(py);
    return set.add(key);
  }),
  PySet_Discard: shim([MUTABLE_SET, OBJECT], (_, set, key) => set.discard(key)),
  PySet_Clear: shim([MUTABLE_SET], (_, set) => set.removeAll()),
  PySet_Pop: shim([MUTABLE_SET], ({ py }, set) => {
    const key = set.pop();
    if (!key) throw py.error("KeyError", "pop from an empty set");
    return key;
  }),
  _PySet_Update: shim([MUTABLE_SET, OBJECT], (_, set, source) => set.update(source)),
  _PySet_NextEntry: shim([ANY_SET, POINTER, OUTPUT, SIZE_OUTPUT], ({ py }, set, cursor, key, hash) => {
    const found = set.entryFrom(py.memory.readInt(cursor, 8, true));
    if (!found) return false;
    py.memory.writeInt(cursor, 8, found.next);
    hash(found.entry.hash);
    return key(found.entry.key);
  }),
};
