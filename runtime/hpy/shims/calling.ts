import type { Address, Task } from "../../machine";
import {
  attributeName,
  call,
  callMethod,
  getAttr,
  getItem,
  isCallable,
  type Keywords,
  keywordsOf,
  length,
  type PyAny,
  PyDict,
  PyStr,
  PyTuple,
} from "../../objects";
import { assume, OBJECT, OPTIONAL, objectsAt, STRING, VALUE } from "./parameters";
import { type Caller, leaf, type Shims, shim } from "./shim";

interface Vector {
  readonly args: PyAny[];
  readonly names: readonly PyAny[];
  /** Those of the names, which follow the positional arguments. */
  readonly values: readonly PyAny[];
}

function readVector(caller: Caller, array: Address, count: number, kwnames: PyAny | undefined): Vector {
  const names = kwnames ? assume(caller, kwnames, PyTuple, "tuple").items() : [];
  const args = objectsAt(caller.hpy, array, count + names.length);
  return { args, names, values: args.splice(count) };
}

function keywordsIn({ py }: Caller, { names, values }: Vector): Keywords | undefined {
  if (names.length === 0) return undefined;
  const entries = names.map((name, index) => {
    if (name instanceof PyStr) return [name.text, values[index] as PyAny] as const;
    throw py.error("TypeError", "keywords must be strings");
  });
  return new Map(entries);
}

function callTupleDict({ py }: Caller, callable: PyAny, args: PyAny | undefined, kw: PyAny | undefined): Task<PyAny> {
  if (args && !(args instanceof PyTuple)) {
    throw py.error("TypeError", "HPy_CallTupleDict requires args to be a tuple or null handle");
  }
  if (kw && !(kw instanceof PyDict))
    throw py.error("TypeError", "HPy_CallTupleDict requires kw to be a dict or null handle");
  return call(callable, args?.items() ?? [], keywordsOf(kw));
}

function* callMethodTupleDict(caller: Caller, name: PyAny, receiver: PyAny, args?: PyAny, kw?: PyAny): Task<PyAny> {
  return yield* callTupleDict(caller, yield* getAttr(receiver, attributeName(caller.py, name)), args, kw);
}

export const CALLING: Shims = {
  HPyCallable_Check: leaf([OPTIONAL], (_, object) => object !== undefined && isCallable(object)),
  HPy_Call: shim([OBJECT, VALUE, VALUE, OPTIONAL], (caller, callable, array, count, kwnames) => {
    const vector = readVector(caller, array, count, kwnames);
    return call(callable, vector.args, keywordsIn(caller, vector));
  }),
  HPy_CallMethod: shim([OBJECT, VALUE, VALUE, OPTIONAL], (caller, name, array, count, kwnames) => {
    const vector = readVector(caller, array, count, kwnames);
    const [receiver, ...args] = vector.args;
    if (!receiver) throw caller.hpy.nullHandle();
    return callMethod(receiver, attributeName(caller.py, name), args, keywordsIn(caller, vector));
  }),
  HPy_CallTupleDict: shim([OBJECT, OPTIONAL, OPTIONAL], callTupleDict),
  HPy_CallMethodTupleDict: shim([OBJECT, OBJECT, OPTIONAL, OPTIONAL], callMethodTupleDict),
  HPy_CallMethodTupleDict_s: shim([STRING, OBJECT, OPTIONAL, OPTIONAL], callMethodTupleDict),

  HPyHelpers_PackArgsAndKeywords: shim(
    [VALUE, VALUE, OPTIONAL, VALUE, VALUE],
    function* (caller, array, count, kwnames, tupleAt, dictAt) {
      const { hpy, py, name } = caller;
      if (tupleAt === 0) throw py.error("SystemError", "argument 'out_pos_args' must not be NULL");
      if (dictAt === 0) throw py.error("SystemError", "argument 'out_kwd' must not be NULL");
      const names = kwnames ? yield* itemsOf(kwnames) : [];
      const args = objectsAt(hpy, array, count + names.length);
      const dict = py.dict();
      for (const [index, key] of names.entries()) yield* dict.set(key, args[count + index] as PyAny);
      py.memory.writePointer(tupleAt, count > 0 ? hpy.handles.open(py.tuple(args.slice(0, count)), name, 4) : 0);
      py.memory.writePointer(dictAt, names.length > 0 ? hpy.handles.open(dict, name, 5) : 0);
      return 1;
    },
  ),
};

/** As the helper library reads keyword names: by length and index, whatever the object is. */
export function* itemsOf(sequence: PyAny): Task<PyAny[]> {
  if (sequence instanceof PyTuple) return sequence.items();
  const items: PyAny[] = [];
  const count = yield* length(sequence);
  for (let index = 0; index < count; index++) items.push(yield* getItem(sequence, sequence.py.int(index)));
  return items;
}
