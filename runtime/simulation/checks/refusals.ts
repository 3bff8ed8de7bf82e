// An import that fails because CPython refuses one of the module's definitions is a finding, at the call that it refused.
import type { Machine, StackEntry, Task } from "../../machine";
import { type PyAny, PyError, type PyException, type Python, strText } from "../../objects";
import type { RuleId } from "../../report";

const REFUSALS: readonly (readonly [message: RegExp, rule: RuleId])[] = [
  [/^Metaclass(es with custom tp_new| '.*' is not a subclass)|^metaclass conflict/, "invalid-metaclass"],
  [/^tp_basicsize for type/, "basicsize-mismatch"],
  [/^Cannot extend variable-size class/, "opaque-base-extended"],
  [/method: bad call flags$/, "signature-mismatch"],
  [/inappropriate tp_free slot$/, "allocator-mismatch"],
  [
    /has no traverse function$|is not an acceptable base type$|^invalid slot offset$|does not define the \w+ field|is not dynamically allocated but/,
    "invalid-spec",
  ],
  [
    /^With Py_RELATIVE_OFFSET|^Member offset out of range|^method cannot be both|cannot set METH_CLASS|lay-out conflict$/,
    "invalid-spec",
  ],
];

export function* reportingRefusals(
  machine: Machine,
  py: Python,
  load: Task<PyAny>,
  init: StackEntry | undefined,
): Task<PyAny> {
  const { hooks } = py;
  const { raisedInC } = hooks;
  const found = machine.findings.length;
  const places = new WeakMap<PyException, StackEntry | undefined>();
  hooks.raisedInC = (exception) => {
    if (!places.has(exception)) places.set(exception, py.machine.here());
    raisedInC?.(exception);
  };
  try {
    return yield* load;
  } catch (error) {
    if (!(error instanceof PyError) || error.exception.type.fromPython || error.exception.type.fromExtension)
      throw error;
    const { exception } = error;
    const text = yield* py.scope(() => strText(exception));
    const rule = REFUSALS.find(([pattern]) => pattern.test(text))?.[1];
    const message = `CPython raises \`${exception.typeName}\`: ${text}`;
    // HPy reports what it refuses itself.
    if (rule && machine.findings.length === found) machine.report({ rule, message, at: places.get(exception) ?? init });
    throw error;
  } finally {
    hooks.raisedInC = raisedInC;
  }
}
