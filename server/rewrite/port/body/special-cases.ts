// Calls that HPy can make only for some arguments.
import { type Call, constantValue, type Expression, textOf, withoutCasts } from "../../../../runtime/c";
import { nameOf } from "../naming";
import { isInRange } from "./counted-loops";
import { assumedType, isSurely } from "./evident-types";
import { code, handle } from "./expressions";
import { globalIn, isNull, nameCalled } from "./objects";
import type { Translation } from "./translation";

const ADD_DOT_0 = 2n;

/** A template as in `api-calls.ts`, if the arguments allow one. */
export function specialTemplate(t: Translation, call: Call): string | undefined {
  const [first, second, third, fourth, fifth] = call.arguments;
  const isLeftOut = (argument: Expression | undefined): boolean => argument !== undefined && isNull(argument);
  const constant = (argument: Expression | undefined): bigint | undefined => argument && constantValue(argument);
  const sequence = nameCalled(call).startsWith("PyList") ? "List" : "Tuple";
  switch (nameCalled(call)) {
    case "Py_SIZE": {
      const type = first && assumedType(t, first);
      return type && `@knownLength(^$1, #Py${type}_Type)`;
    }
    case "PyObject_GenericSetAttr": {
      // `object.__setattr__` refuses an object whose type has a `tp_setattro` in C.
      const { types } = t.batch.revision.model;
      const setter = types
        .flatMap(({ methods }) => methods)
        .find(
          ({ name, definition }) =>
            name === "__setattr__" && definition && t.batch.revision.model.calls.reachableFrom(definition).has(t.fn),
        );
      return setter && "@genericSet(^$1, $2, $3)";
    }
    case "PyList_GetItem":
    case "PyTuple_GetItem":
      if (isInRange(t, call)) return "@knownItem(^$1, $2)";
      return first && isSurely(t, first, sequence) ? `@itemInRange(^$1, $2, #Py${sequence}_Type)` : undefined;
    case "PyList_Size":
    case "PyTuple_Size":
      return first && isSurely(t, first, sequence) ? `@knownLength(^$1, #Py${sequence}_Type)` : undefined;
    case "PyLong_FromString":
      return isLeftOut(second) ? "@intOfText(^$1, $3)" : undefined;
    case "PyCapsule_New":
      return isLeftOut(third) ? "HPyCapsule_New(^$1, $2, NULL)" : undefined;
    case "PyNumber_ToBase": {
      const builtin = { 2: "bin", 8: "oct", 16: "hex" }[Number(constant(second))];
      return builtin && `@callBuiltin(^"${builtin}", (HPy[]){$1}, 1)`;
    }
    case "PyOS_double_to_string": {
      const style = String.fromCharCode(Number(constant(second) ?? 0));
      if (!isLeftOut(fifth)) return undefined;
      if (style === "r" && constant(fourth) === ADD_DOT_0) return '@doubleText(^$1, "r", -1)';
      return /[efgEFG]/.test(style) && constant(fourth) === 0n ? `@doubleText(^$1, "${style}", $3)` : undefined;
    }
  }
  return undefined;
}

/** Assigning an attribute does what `PyType_Modified` did after a write to the dict. */
export function onlyMarksModified(t: Translation, call: Expression): boolean {
  const global =
    call.kind === "call" && nameCalled(call) === "PyType_Modified" ? globalIn(call.arguments[0]) : undefined;
  return (
    global !== undefined && t.batch.revision.model.typesIn(global).some((type) => t.batch.patched.has(nameOf(type)))
  );
}

/** `PyDict_SetItemString(T.tp_dict, …)` at import. HPy can give a type an attribute only as Python does. */
export function classAttribute(t: Translation, call: Call): string | undefined {
  const [dict, name, value] = call.arguments;
  const member = dict && withoutCasts(dict);
  if (nameCalled(call) !== "PyDict_SetItemString" || member?.kind !== "member" || member.name !== "tp_dict")
    return undefined;
  const global = globalIn(member.object);
  const [type, another] = global ? t.batch.revision.model.typesIn(global) : [];
  // Setting a special name would also fill its slot.
  const isPlainName = name !== undefined && !/^"__/.test(textOf(name));
  if (!t.batch.mayLose || !t.batch.setUp.has(t.fn) || type?.api !== "hpy" || another || !isPlainName || !value)
    return undefined;
  t.batch.patched.add(nameOf(type));
  t.lose(
    "it writes into a type's dict",
    `\`${type.label}\` is given its attributes at import, so it can be patched from Python.`,
  );
  return t.call("HPy_SetAttr_s", handle(t, member.object), code(t, name), handle(t, value));
}
