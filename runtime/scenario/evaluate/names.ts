// Instructions that read and write variables.
import type { Task } from "../../machine";
import { type Borrowed, getItem, type PyAny, PyDict, type PyError, setItem, settle } from "../../objects";
import type { Variable } from "../compile/code";
import type { Frame } from "./frame";
import type { Handlers } from "./handler";

function unbound({ py }: Frame, { name, storage }: Variable): PyError {
  const modern = py.minor >= 11;
  const problem = (kind: string): string =>
    modern
      ? `cannot access ${kind} variable '${name}' where it is not associated with a value`
      : `${kind} variable '${name}' referenced before assignment`;
  if (storage === "free") return py.error("NameError", `${problem("free")} in enclosing scope`);
  return py.error("UnboundLocalError", problem("local"));
}

function undefinedName({ py }: Frame, name: string): PyError {
  const error = py.error("NameError", `name '${name}' is not defined`);
  error.exception.setAttribute("name", py.str(name));
  return error;
}

function loadVariable(frame: Frame, variable: Variable): void {
  const value = frame.read(variable);
  if (!value) throw unbound(frame, variable);
  frame.push(value);
}

function loadGlobal(frame: Frame, name: string): void {
  const value = frame.globals.getString(name) ?? frame.interpreter.builtin(name);
  if (!value) throw undefinedName(frame, name);
  frame.push(value);
}

/** A metaclass may supply any mapping as a namespace; only a plain dict can be used directly. */
function plainNamespace({ namespace, py }: Frame): PyDict | undefined {
  return namespace.type === py.types.dict ? namespace.downcast(PyDict) : undefined;
}

function* findName(frame: Frame, name: string): Task<Borrowed | undefined> {
  const plain = plainNamespace(frame);
  if (plain) return plain.getString(name);
  try {
    return yield* getItem(frame.namespace, frame.py.intern(name));
  } catch (error) {
    frame.py.caught(error, "KeyError");
    return undefined;
  }
}

function* loadFromNamespace(frame: Frame, name: string, otherwise: () => void): Task<void> {
  const value = yield* findName(frame, name);
  if (value) frame.push(value);
  else otherwise();
}

function assignName(frame: Frame, name: string, value: PyAny): Task<void> | void {
  const plain = plainNamespace(frame);
  return plain ? plain.setString(name, value) : setItem(frame.namespace, frame.py.intern(name), value);
}

export const NAMES = {
  loadVariable,
  loadGlobal,
  storeVariable: (frame, variable) => frame.store(variable),
  storeGlobal: (frame, name) => frame.globals.setString(name, frame.take()),
  storeName: (frame, name) => assignName(frame, name, frame.take()),
  loadName(frame, name) {
    if (frame.namespace !== frame.globals) return loadFromNamespace(frame, name, () => loadGlobal(frame, name));
    loadGlobal(frame, name);
  },
  loadClassVariable: (frame, variable) => loadFromNamespace(frame, variable.name, () => loadVariable(frame, variable)),
  loadCell: (frame, variable) => frame.push(frame.cell(variable) ?? frame.py.None),
  loadBuiltin: (frame, name) => frame.push(frame.interpreter.builtin(name) ?? frame.py.None),
  deleteVariable(frame, variable) {
    if (!frame.read(variable)) throw unbound(frame, variable);
    frame.write(variable, undefined);
  },
  deleteGlobal(frame, name) {
    if (!frame.globals.deleteString(name)) throw undefinedName(frame, name);
  },
  *deleteName(frame, name) {
    try {
      yield* setItem(frame.namespace, frame.py.intern(name), undefined);
    } catch (error) {
      frame.py.caught(error);
      throw undefinedName(frame, name);
    }
  },
  *setUpAnnotations(frame) {
    if (!(yield* findName(frame, "__annotations__")))
      yield* settle(assignName(frame, "__annotations__", frame.py.dict()));
  },
} satisfies Partial<Handlers>;
