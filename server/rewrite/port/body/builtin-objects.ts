// The objects that CPython exports as variables, and HPy keeps in the context.
import { type Expression, findMember, withoutCasts } from "../../../../runtime/c";
import { structNamed } from "../../../model";
import { refuse } from "../../refusal";
import { variableIn } from "./objects";
import type { Translation, Value } from "./translation";

const RENAMED: Readonly<Record<string, string>> = {
  PyExc_IOError: "OSError",
  PyExc_EnvironmentError: "OSError",
  _Py_EllipsisObject: "Ellipsis",
};

/** Types that the context lacks, by their names in `builtins`. */
const IN_BUILTINS: Readonly<Record<string, string>> = {
  PyDict_Type: "dict",
  PySet_Type: "set",
  PyFrozenSet_Type: "frozenset",
  PyByteArray_Type: "bytearray",
  PyRange_Type: "range",
};

export function builtinObject(t: Translation, node: Expression): Value | undefined {
  const inner = withoutCasts(node);
  const variable = variableIn(inner.kind === "address" ? inner.operand : inner);
  return variable?.origin === "builtin" ? builtinNamed(t, variable.name) : undefined;
}

export function builtinNamed(t: Translation, name: string): Value {
  const inBuiltins = IN_BUILTINS[name];
  if (inBuiltins)
    return {
      text: t.call(t.batch.support.builtinType, `"${inBuiltins}"`),
      fresh: `${inBuiltins}_type`,
      key: name,
      isConstant: true,
    };
  const member = `h_${RENAMED[name] ?? name.replace(/^PyExc_|^_Py_(\w+)Struct$/, "$1").replace(/^Py(\w+)_Type$/, "$1Type")}`;
  const context = structNamed(t.index.unit, "HPyContext");
  if (!context || !findMember(context, member)) refuse(`\`${name}\` has no counterpart in HPy 0.9`);
  return { text: `${t.ctx}->${member}` };
}
