// Translates expressions. Whatever is not about objects keeps the author's text.
import {
  type Assignment,
  type Binary,
  type Call,
  childrenOf,
  constantValue,
  type Expression,
  type Initializer,
  type MemberAccess,
  type Name,
  type Node,
  pointee,
  textOf,
  typeText,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import { refuse } from "../../refusal";
import { comesBefore } from "../../syntax";
import { bridgedMember, isStaticType } from "./bridges";
import { builtinObject } from "./builtin-objects";
import { bufferAt } from "./bytes";
import { objectCall, plainCall, typeName } from "./calls";
import {
  allocatedType,
  globalIn,
  instanceRecord,
  involvesObjects,
  isCallOf,
  isNull,
  isObject,
  nameCalled,
  PARSES,
  variableIn,
} from "./objects";
import { type Edit, edited, replaced, sourceOf, type Translation, type Value } from "./translation";

const NULL_HANDLE: Value = { text: "HPy_NULL" };

/** An expression that is no object. */
export function code(t: Translation, node: Initializer): string {
  if (node.kind === "string" && node.first.synthetic) return node.first.text;
  return edited(node, editsIn(t, node));
}

/** A borrowed handle. */
export function handle(t: Translation, node: Expression): string {
  return t.hold(value(t, node)).text;
}

export function editsIn(t: Translation, node: Node): readonly Edit[] {
  return t.once(node, () => {
    if (isObject(node)) refuse(`\`${textOf(node)}\` is used as a plain pointer`);
    switch (node.kind) {
      case "name":
        return nameEdits(t, node);
      case "member":
        return memberEdits(t, node);
      case "dereference":
        return instanceRecord(node.operand.type)
          ? replaced(node.operand, pointer(t, node.operand))
          : editsIn(t, node.operand);
      case "unary":
        if (node.operator !== "!" || !isObject(node.operand)) break;
        return replaced(node, nullTest(t, node.operand, true));
      case "binary":
        if (!isObject(node.left) && !isObject(node.right)) break;
        return replaced(node, comparison(t, node));
      case "logical":
        return [...testEdits(t, node.left), ...t.conditionally(() => testEdits(t, node.right))];
      case "conditional":
        return [
          ...testEdits(t, node.condition),
          ...t.conditionally(() =>
            childrenOf(node)
              .slice(1)
              .flatMap((arm) => editsIn(t, arm)),
          ),
        ];
      case "comma":
        return [...effectEdits(t, node.left), ...t.conditionally(() => editsIn(t, node.right))];
      case "cast":
        if (node.type.kind === "void")
          return isObject(node.operand) ? replaced(node.operand, discarded(t, node.operand)) : editsIn(t, node.operand);
        if (involvesObjects(node.type)) refuse(`\`${textOf(node)}\` casts to a type that holds objects`);
        break;
      case "call":
        return plainCall(t, node);
      case "sizeof":
        if (involvesObjects(node.measured.type)) refuse(`\`${textOf(node)}\` measures pointers to objects`);
        break;
      case "offsetof":
        return [];
      case "statement-expression":
        if (!node.first.expansion) refuse("it has a statement expression");
        break;
      case "if":
        // Only `assert` leads here.
        return testEdits(t, node.condition);
    }
    return childrenOf(node).flatMap((child) => editsIn(t, child));
  });
}

export function testEdits(t: Translation, node: Expression): readonly Edit[] {
  return isObject(node) ? t.once(node, () => replaced(node, nullTest(t, node, false))) : editsIn(t, node);
}

/** An expression whose result is not used. */
export function effectEdits(t: Translation, node: Expression): readonly Edit[] {
  if (node.kind === "comma")
    return [...effectEdits(t, node.left), ...t.conditionally(() => effectEdits(t, node.right))];
  return isObject(node) ? replaced(node, discarded(t, node)) : editsIn(t, node);
}

function discarded(t: Translation, node: Expression): string {
  const variable = variableIn(node);
  if (variable && t.roleOf(variable) === "dropped") return "0";
  if (variable && variable.storage !== "static") return variable.name;
  if (node.kind === "assignment") return assignment(t, node).effect;
  const { text, fresh } = value(t, node);
  return fresh ? t.call("HPy_Close", text) : text;
}

function nameEdits(t: Translation, node: Name): readonly Edit[] {
  const role = t.roleOf(variableIn(node));
  if (role === "count") return replaced(node, signedCount(t, node, node.symbol.name));
  if (
    node.symbol.kind === "function" &&
    t.batch.families.some(({ targets }) => [...targets].some(({ symbol }) => symbol === node.symbol))
  )
    return [];
  if (node.symbol.kind === "function" && involvesObjects(node.type))
    refuse(`it makes a pointer to \`${node.symbol.name}\`, which takes no handles`);
  if (involvesObjects(node.type)) refuse(`\`${node.symbol.name}\` holds or takes pointers to objects`);
  return [];
}

/** HPy counts arguments without a sign. */
export function signedCount(t: Translation, node: Node, name: string): string {
  const parent = t.index.parentOf(node);
  const other =
    parent?.kind === "binary" && parent.left === node && /[<>=]/.test(parent.operator)
      ? constantValue(parent.right)
      : undefined;
  return other !== undefined && other >= 0n ? name : `(HPy_ssize_t)${name}`;
}

function memberEdits(t: Translation, node: MemberAccess): readonly Edit[] {
  if (node.name === "tp_name") return replaced(node, typeName(t, node));
  if (!isObject(node.object)) return editsIn(t, node.object);
  if (!instanceRecord(node.object.type) || node.path.some(({ name }) => name === "ob_base"))
    return replaced(node, bridgedMember(t, node));
  const base = pointer(t, node.object);
  return base === sourceOf(node.object) ? [] : replaced(node, `${base}->${node.name}`);
}

/** The struct of an instance, as an operand of `->`. */
export function pointer(t: Translation, node: Expression): string {
  const record = instanceRecord(node.type) ?? refuse(`\`${textOf(node)}\` is not an instance`);
  const inner = withoutCasts(node);
  const form = t.forms.get(variableIn(inner) as Variable);
  const isDirect =
    !isObject(inner) ||
    (form && form.kind !== "handle") ||
    (inner.kind === "address" && inner.operand.kind === "member");
  if (!isDirect) return t.asStruct(record, handle(t, inner));
  const text =
    inner.kind === "address" ? `(&${code(t, inner.operand)})` : form ? sourceOf(inner) : `(${code(t, inner)})`;
  return instanceRecord(inner.type) === record ? text : `((${typeText(node.type)})${text})`;
}

function nullTest(t: Translation, node: Expression, whenNull: boolean): string {
  const inner = withoutCasts(node);
  const [is, isNot] = whenNull ? ["", "!"] : ["!", ""];
  if (nameCalled(inner) === "PyErr_Occurred") return `${isNot}${t.call("HPyErr_Occurred")}`;
  // The `obj` of a `Py_buffer`.
  if (inner.kind === "member" && inner.path.at(-1)?.owner.builtin && !isObject(inner.object) && !inner.first.expansion)
    return `${isNot}${code(t, inner.object)}${inner.arrow ? "->" : "."}${inner.name}`;
  const buffer = bufferAt(t, inner);
  if (buffer) return `${isNot}${buffer.name}`;
  const variable = variableIn(inner);
  if (variable && globalIn(inner) && !t.known.has(variable)) return `${isNot}${variable.name}`;
  const role = t.roleOf(variable);
  if (role === "vector") return whenNull ? "0" : "1";
  if (role === "names") return `${is}HPy_IsNull(${variable?.name})`;
  if (inner.kind === "assignment") {
    const { effect, result } = assignment(t, inner);
    return `${is}HPy_IsNull(${effect.startsWith(`${result} = `) ? effect : afterEffect(t, effect, result).text})`;
  }
  return `${is}HPy_IsNull(${handle(t, inner)})`;
}

function comparison(t: Translation, node: Binary): string {
  const { left, right, operator } = node;
  if (operator !== "==" && operator !== "!=") refuse(`\`${textOf(node)}\` computes with the addresses of objects`);
  if (isNull(left) || isNull(right)) return nullTest(t, isNull(left) ? right : left, operator === "==");
  const not = operator === "==" ? "" : "!";
  const [first, second] = [withoutCasts(left), withoutCasts(right)];
  if (first.kind === "call" && nameCalled(first) === "Py_TYPE" && first.arguments[0])
    return not + t.call(t.batch.support.hasExactType, handle(t, first.arguments[0]), handle(t, second));
  if (first.kind === "call" && nameCalled(first) === t.batch.helpers.peek) {
    const { owner, field } = fieldOf(t, first.arguments);
    return not + t.call(t.batch.support.fieldIs, owner, field, handle(t, second));
  }
  return not + t.call("HPy_Is", handle(t, left), handle(t, right));
}

/** From the arguments of a field helper. */
export function fieldOf(
  t: Translation,
  [, owner, address]: readonly Expression[],
): { owner: string; field: string; name: string } {
  const place = address?.kind === "address" ? address.operand : undefined;
  if (!owner || !place) refuse("a field is reached in a way that was not understood");
  const member = place.kind === "subscript" ? place.array : place;
  return { owner: handle(t, owner), field: code(t, place), name: member.kind === "member" ? member.name : "field" };
}

/** An expression that is an object, or null. */
export function value(t: Translation, node: Expression): Value {
  if (isNull(node)) return NULL_HANDLE;
  const builtin = builtinObject(t, node);
  if (builtin) return builtin;
  if (node.kind === "cast") return value(t, node.operand);
  if (!isObjectPointer(node.type)) refuse(`\`${textOf(node)}\` is a plain pointer that stands for an object`);
  switch (node.kind) {
    case "name":
      return variableValue(t, variableIn(node) ?? refuse(`\`${textOf(node)}\` is no variable`));
    case "call":
      return objectCall(t, node);
    case "dereference":
      if (t.outputs.has(variableIn(node.operand) as Variable))
        return { text: t.outputs.get(variableIn(node.operand) as Variable) ?? "" };
      // `PyList_GET_ITEM` is written as the place that a call points to.
      if (node.operand.kind === "call" && node.first.expansion) return objectCall(t, node.operand);
      break;
    case "subscript": {
      const array = variableIn(node.array);
      if (array && (t.roleOf(array) === "array" || (array.storage === "automatic" && array.type.kind === "array")))
        return { text: `${array.name}[${code(t, node.index)}]` };
      break;
    }
    case "address": {
      const { operand } = node;
      if (operand.kind === "member" && operand.arrow && operand.path.at(-1)?.offset === 0)
        return value(t, operand.object);
      // A handle to a type that is not yet ready crashes.
      if (isStaticType(node) && t.batch.revision.model.typesIn(variableIn(operand) as Variable)[0]?.creation) {
        t.keep(textOf(operand));
        return {
          text: t.call("HPy_FromPyObject", `(PyObject *)${sourceOf(node)}`),
          fresh: "type",
          key: textOf(node),
        };
      }
      if (variableIn(operand)?.origin === "user") refuse(`it uses \`${textOf(operand)}\`, which stays a static object`);
      break;
    }
    case "assignment": {
      const { effect, result } = assignment(t, node);
      if (effect.startsWith(`${result} = `)) return { text: `(${effect})` };
      return afterEffect(t, effect, result);
    }
    case "conditional": {
      const { condition, whenTrue = refuse(`\`${textOf(node)}\` has no middle`), whenFalse } = node;
      const test = edited(condition, testEdits(t, condition));
      const [yes, no] = t.conditionally(() => [value(t, whenTrue), value(t, whenFalse)] as const);
      const wrapped = ["assignment", "conditional", "comma"].includes(condition.kind) ? `(${test})` : test;
      return { text: `${wrapped} ? ${yes.text} : ${no.text}`, fresh: yes.fresh ?? no.fresh };
    }
    case "comma": {
      if (/^Py_X?INCREF$/.test(nameCalled(node.left))) return value(t, node.right);
      const effect = edited(node.left, effectEdits(t, node.left));
      const right = t.conditionally(() => value(t, node.right));
      return { text: `(${effect}, ${right.text})`, fresh: right.fresh };
    }
    case "member":
      if (node.name === "ob_type" && node.arrow)
        return { text: t.call("HPy_Type", handle(t, node.object)), fresh: "type" };
      if (node.path.at(-1)?.owner.builtin)
        return {
          text: t.call("HPy_FromPyObject", `(PyObject *)${bridgedMember(t, node)}`),
          fresh: node.name.replace(/^\w\w_/, ""),
        };
      refuse(`\`${textOf(node)}\` is a pointer to an object, and not a field that its type releases`);
  }
  return refuse(`\`${textOf(node)}\` reaches an object through memory that HPy cannot hold one in`);
}

/** The result of a store, which HPy's calls do not give. */
export function afterEffect(t: Translation, effect: string, result: string): Value {
  if (t.isConditional) return { text: `(${effect}, ${result})` };
  t.hoist(`${effect};`);
  return { text: result };
}

function variableValue(t: Translation, variable: Variable): Value {
  const { name } = variable;
  if (variable.storage === "static") {
    if (variable.origin !== "user") refuse(`\`${name}\` has no counterpart in HPy 0.9`);
    const known = t.known.get(variable);
    if (known) return { text: known };
    const isConstant = t.batch.isFixed(variable) && !t.batch.setUp.has(t.fn);
    const cast = /^PyObject\b/.test(typeText(pointee(variable.type) ?? variable.type)) ? "" : "(PyObject *)";
    return { text: t.call("HPy_FromPyObject", cast + name), fresh: localNameFor(name), key: name, isConstant };
  }
  const role = t.roleOf(variable);
  if (role === "vector")
    return {
      text: t.call("HPyTuple_FromArray", `(HPy *)${name}`, `(HPy_ssize_t)${t.count}`),
      fresh: "tuple",
      key: name,
    };
  if (role === "names") return keywordDict(t, variable);
  if (role === "dropped") return NULL_HANDLE;
  const form = t.forms.get(variable);
  if (form?.kind === "view") return variableValue(t, form.source);
  if (!form || form.kind === "native") refuse(`\`${name}\` is used as an object, and no handle to it is known`);
  return { text: form.kind === "pair" ? form.handle : name };
}

/** An HPy method gets only the names of its keywords. Each use makes the dict afresh, so none may change it. */
function keywordDict(t: Translation, names: Variable): Value {
  const values = t.fn.parameters.find((parameter) => t.roleOf(parameter) === "vector");
  const changes = t.index
    .referencesTo(names)
    .some(
      ({ node }) =>
        /Set|Del|Clear|Update|Merge|Pop/.test(nameCalled(t.index.useOf(node).user)) &&
        (t.index.useOf(node).user as Call).arguments.map(variableIn)[0] === names,
    );
  if (!values || changes)
    refuse(`it uses \`${names.name}\` as a dict of its own, and an HPy method gets only the keywords' names`);
  return {
    text: t.call(t.batch.support.keywordDict, `${values.name} + ${t.count}`, names.name),
    fresh: "keywords",
    key: names.name,
  };
}

/** `g_full_error` and `FullError` give `full_error`. */
function localNameFor(global: string): string {
  const name = global
    .replace(/^(g_|s_|_+)/, "")
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase();
  return /^\d|^$/.test(name) ? `h_${global}` : name;
}

export interface Stored {
  readonly effect: string;
  /** A handle to what was stored. */
  readonly result: string;
}

function assignment(t: Translation, node: Assignment): Stored {
  if (node.operator) refuse(`\`${textOf(node)}\` computes with the address of an object`);
  return store(t, node.target, node.value);
}

/** Without a value, it stores null. */
export function store(t: Translation, target: Expression, given: Expression | undefined): Stored {
  const variable = variableIn(target);
  if (variable && globalIn(target)) return storeGlobal(t, variable, given);
  if (!variable) {
    const { text: place } = value(t, target);
    if (target.kind === "dereference" && t.outputs.has(variableIn(target.operand) as Variable))
      return { effect: `${place} = ${given ? value(t, given).text : "HPy_NULL"}`, result: place };
    if (target.kind !== "subscript" || t.roleOf(variableIn(target.array)))
      refuse(`it stores into \`${textOf(target)}\`, which is no variable or field`);
    return { effect: `${place} = ${given ? handle(t, given) : "HPy_NULL"}`, result: place };
  }
  const form = t.forms.get(variable);
  if (!form || form.kind === "native") refuse(`it assigns to \`${variable.name}\``);
  const result = variableValue(t, variable).text;
  return { effect: `${form.kind === "view" ? variable.name : result} = ${storedText(t, variable, given)}`, result };
}

/** What a local's own variable is given: the handle's, for a pair. */
export function storedText(t: Translation, variable: Variable, given: Expression | undefined): string {
  const form = t.forms.get(variable);
  if (!given || isNull(given)) return "HPy_NULL";
  if (form?.kind === "view")
    return pointer(t, { ...given, kind: "cast", type: variable.type, operand: given, typeName: given }).replace(
      /^\((\(.*)\)$/s,
      "$1",
    );
  const type = form?.kind === "pair" ? allocatedType(given) : undefined;
  const record = instanceRecord(variable.type);
  if (record && type) t.requirePorted(record);
  if (type) return t.call("HPy_New", handle(t, type), `&${variable.name}`);
  // A parser overwrites its default without closing it, so another variable owns that.
  const stored = value(t, given);
  const isDefault = t.index
    .referencesTo(variable)
    .some(
      ({ node }) =>
        t.index.parentOf(node)?.kind === "address" &&
        isCallOf(t.index.ancestorsOf(node)[1], PARSES) &&
        comesBefore(t.index.unit, given.last, node.first),
    );
  return isDefault ? t.hold({ ...stored, fresh: stored.fresh && `default_${variable.name}` }).text : stored.text;
}

/** The global stays a pointer until all that uses it is ported. */
function storeGlobal(t: Translation, variable: Variable, given: Expression | undefined): Stored {
  const { name, type } = variable;
  t.known.delete(variable);
  if (t.isConditional && !t.batch.isEnclosed(variable))
    refuse(`it sets \`${name}\` inside an expression, and legacy code uses that too`);
  if (!given || isNull(given)) return { effect: `Py_CLEAR(${name})`, result: "HPy_NULL" };
  const stored = value(t, given);
  const held = t.hold({ ...stored, fresh: stored.fresh && localNameFor(name), key: undefined });
  if (stored.fresh && !t.isConditional && t.batch.setUp.has(t.fn)) t.known.set(variable, held.name);
  const cast = /^PyObject\b/.test(typeText(type)) ? "" : `(${typeText(type)})`;
  return { effect: `Py_XSETREF(${name}, ${cast}${t.call("HPy_AsPyObject", held.text)})`, result: held.name };
}
