// Translates calls: of the C API, of the helpers that the port of a type left, and of the author's own functions.

import {
  type Call,
  calleeOf,
  constantValue,
  descendants,
  type Expression,
  type MemberAccess,
  type Node,
  spanOf,
  textOf,
  tokenRange,
  withoutCasts,
} from "../../../../runtime/c";
import { functionsOf, isObjectPointer, ownFlag } from "../../../model";
import { refuse } from "../../refusal";
import type { Support } from "../support";
import { counterpartOf, mayCallMethods, OBEYS_OVERRIDES, TAKES_MORE, templateOf } from "./api-calls";
import { parseCall } from "./arguments";
import { bridgedCall, bridgedMember, isStaticType } from "./bridges";
import { fillCall, isNullTested } from "./builders";
import { builtinNamed } from "./builtin-objects";
import { bufferAt, GIVES_BYTES, isEmptyBytes } from "./bytes";
import { isInRange } from "./counted-loops";
import { afterEffect, code, editsIn, fieldOf, handle, value } from "./expressions";
import { builtCall, builtValue, formatted } from "./formats";
import {
  allocatedType,
  asWritten,
  instanceRecord,
  involvesObjects,
  isBackport,
  isCallOf,
  isNull,
  isObject,
  nameCalled,
  PARSES,
  placeAt,
  variableIn,
} from "./objects";
import { argumentsCall, ownCall, pointerCall } from "./own-calls";
import { classAttribute, specialTemplate } from "./special-cases";
import { type Edit, replaced, type Translation, type Value } from "./translation";

const ALWAYS_NULL = /^PyErr_(NoMemory|Format|SetFromErrno\w*)$/;

/** A call whose result is no object. */
export function plainCall(t: Translation, call: Call): readonly Edit[] {
  const text = callText(t, call);
  if (text !== undefined) return replaced(call, text);
  const named = calleeOf(call) !== undefined;
  return [...(named ? [] : [call.callee]), ...call.arguments].flatMap((each) => editsIn(t, each));
}

export function objectCall(t: Translation, call: Call): Value {
  const { helpers, support } = t.batch;
  const name = nameCalled(call);
  const [first, second, third, fourth] = call.arguments;
  if (first && /^Py_X?NewRef$/.test(name)) return value(t, first);
  if (second && name === helpers.adopt) return value(t, second);
  if (second && name === helpers.lend) return { text: code(t, second) };
  if (name === helpers.peek) {
    const { owner, field, name: fresh } = fieldOf(t, call.arguments);
    if (isOnlyReturned(t, call)) return { text: t.call(support.requiredField, owner, field), fresh };
    return { text: t.call(support.loadField, owner, field), fresh, key: `${owner}:${field}` };
  }
  if (fourth && (name === helpers.give || name === helpers.exchange)) {
    const { effect, result } = fieldStore(t, call, fourth);
    return afterEffect(t, effect, result);
  }
  if (second && third && name === helpers.create) {
    const spec = code(t, second);
    return {
      text: isNull(third)
        ? t.call("HPyType_FromSpec", spec, "NULL")
        : t.call(support.typeWithBases, spec, handle(t, third)),
      fresh: "type",
    };
  }
  if (second && third && name === helpers.bind) {
    t.lose(
      `HPy 0.9 has no slot for ${textOf(third)}`,
      `HPy 0.9 has no slot for \`${textOf(third).replaceAll('"', "")}\`, which is now assigned at import: a type that has it can be patched from Python.`,
    );
    const type = value(t, second);
    return { text: t.call(support.fillSlot, t.hold(type).text, code(t, third)), fresh: "type" };
  }
  if (Object.values(helpers).includes(name)) refuse("HPy 0.9 has no class methods or static methods");

  const type = allocatedType(call);
  if (type) {
    const record = instanceRecord((t.index.useOf(call).operand as Expression).type);
    if (record) t.requirePorted(record);
    return { text: t.call("HPyType_GenericNew", handle(t, type), "NULL", "0", "HPy_NULL"), fresh: "instance" };
  }
  if (first && second && /^PyTuple_(GET_ITEM|GetItem)$/.test(name) && t.roleOf(variableIn(first)) === "vector") {
    const array = variableIn(first)?.name ?? "";
    const position = code(t, asWritten(second));
    if (name === "PyTuple_GET_ITEM" || isInRange(t, call)) return { text: `${array}[${position}]` };
    return { text: t.call(support.argumentAt, array, t.count, position), fresh: "item" };
  }
  const isOfNumbers =
    first && withoutCasts(first).kind !== "string" && !call.arguments.some(({ type }) => involvesObjects(type));
  if (name === "Py_BuildValue" && isOfNumbers) return { text: bridgedCall(t, call), fresh: "value" };
  if (first && name === "Py_BuildValue") return builtValue(t, first, call.arguments.slice(1));
  const text = callText(t, call) ?? refuse(`\`${textOf(call.callee)}\` gives an object, and is not being ported`);
  if (ALWAYS_NULL.test(name)) return { text };
  return { text, fresh: resultName(call), key: name === "Py_TYPE" ? text : undefined };
}

/** Whether an entry point gives Python the field's object, without a look at whether there is one. */
function isOnlyReturned(t: Translation, load: Call): boolean {
  const { index } = t;
  const field = placeAt(load.arguments[2]);
  const isTested = descendants(t.fn.body).some(
    (node) =>
      isCallOf(node, /^HPyField_IsNull$/) && field && node.arguments.some((each) => textOf(each) === textOf(field)),
  );
  const leadsToReturn = (node: Node): boolean => {
    const { user, operand } = index.useOf(node);
    const passesOn = isCallOf(user, /^Py_X?NewRef$/) || (user?.kind === "conditional" && user.condition !== operand);
    return user?.kind === "return" || (passesOn && leadsToReturn(user));
  };
  return t.signature.shim !== undefined && !isTested && leadsToReturn(load);
}

/** `PyModule_AddObject` fails if it is given null, where `HPy_SetAttr_s` would delete. */
function addObject(t: Translation, [module, name, object]: readonly Expression[]): string {
  if (!module || !name || !object) refuse("a call has too few arguments");
  const [target, given] = [handle(t, module), value(t, object)];
  const held = t.hold(given);
  const variable = variableIn(object);
  const isSure = variable
    ? (variable.storage === "static" && !t.known.has(variable)) || isNullTested(t, variable)
    : !given.fresh;
  if (isSure) return t.call("HPy_SetAttr_s", target, code(t, name), held.text);
  return `(HPy_IsNull(${held.text}) ? -1 : ${t.call("HPy_SetAttr_s", target, code(t, name), held.name)})`;
}

export function fieldStore(
  t: Translation,
  call: Call,
  given: Expression,
): { readonly effect: string; readonly result: string } {
  const { owner, field, name } = fieldOf(t, call.arguments);
  const stored = value(t, given);
  const held = t.hold({ ...stored, fresh: stored.fresh && name });
  return { effect: t.call("HPyField_Store", owner, `&${field}`, held.text), result: held.name };
}

/** What to call a variable that holds the result. */
function resultName(call: Call): string {
  const name = nameCalled(call);
  const patterns = [
    [/_TYPE$|_Type$/, "type"],
    [/Item|ITEM/, "item"],
    [/^Py(Long|Float|Number)_/, "number"],
    [/^PyUnicode_|_(Repr|Str)$/, "text"],
    [/^PyTuple_/, "tuple"],
  ] as const;
  return patterns.find(([pattern]) => pattern.test(name))?.[1] ?? "value";
}

/** Undefined if only the arguments can change. */
function callText(t: Translation, call: Call): string | undefined {
  const callee = calleeOf(call);
  const name = callee?.name ?? "";
  if (callee?.definition && !isBackport(callee.definition)) return ownCall(t, call, callee.definition);
  if (PARSES.test(name)) return parseCall(t, call);
  if (mayCallMethods(name) && t.batch.finalizing.has(t.fn))
    refuse(`a finalizer runs it, perhaps with an exception pending, which \`${name}\` survives and HPy's calls do not`);
  const special = pointerCall(t, call) ?? fillCall(t, call) ?? argumentsCall(t, call) ?? builtCall(t, call);
  if (special !== undefined) return special;
  const attribute = classAttribute(t, call);
  if (attribute !== undefined) return attribute;

  if (OBEYS_OVERRIDES.test(name)) {
    t.batch.revision.advice.add(
      "HPy reads and writes lists, tuples and dicts as Python code does, so a subclass that overrides `__getitem__` or the like is now obeyed.",
    );
  }
  if (TAKES_MORE.test(name))
    t.batch.revision.advice.add(
      `HPy has only the general form of \`${name}\`, which also takes types that this refused.`,
    );
  const [first, second] = call.arguments;
  const buffer = bufferAt(t, placeAt(first) ?? first);
  if (buffer && GIVES_BYTES.test(name)) return buffer.name;
  if (buffer && second && name === "_PyBytes_Resize") {
    const shrunk = `${buffer.size} = ${code(t, second)}`;
    return t.index.parentOf(call)?.kind === "expression" ? shrunk : `(${shrunk}, 0)`;
  }
  if (isEmptyBytes(call) || (GIVES_BYTES.test(name) && t.batch.fillsBytes())) return bridgedCall(t, call);
  // After import, the argument may be no module, which HPy cannot check.
  if (name.startsWith("PyModule_") && !t.batch.setUp.has(t.fn)) {
    if (name === "PyModule_AddObject")
      refuse(`it calls \`${name}\` after import, and HPy cannot check that it is given a module`);
    return bridgedCall(t, call);
  }
  // A frozenset has no `add`.
  if (name === "PySet_Add" && descendants(t.fn.body).some((node) => isCallOf(node, /^PyFrozenSet_New$/)))
    return bridgedCall(t, call);
  // It also readies the type.
  if (name === "PyModule_AddType" && second && isStaticType(second)) return bridgedCall(t, call);
  if (/^PyModule_Add(Object|ObjectRef)?$/.test(name)) return addObject(t, call.arguments);
  if (name === "PyList_New" && first && constantValue(first) === 0n) return t.call("HPyList_New", "0");
  if (name === "PyTuple_New" && first && constantValue(first) === 0n) return t.call("HPyTuple_Pack", "0");
  if (name === "PyErr_WarnFormat" && first && second) {
    const text = t.hold({
      text: t.call("HPyUnicode_FromFormat", ...formatted(t, call.arguments.slice(2))),
      fresh: "message",
    });
    return t.call(t.batch.support.warnWith, handle(t, first), text.text, code(t, second));
  }
  if (/^Py(Err_Format|Unicode_FromFormat)$/.test(name)) {
    const type = name === "PyErr_Format" && first ? [handle(t, first)] : [];
    const failures: string[] = [];
    const text = joined(t, call, `H${name}`, [...type, ...formatted(t, call.arguments.slice(type.length), failures)]);
    return failures.length > 0 ? `(${failures.join(" || ")} ? HPy_NULL : ${text})` : text;
  }
  const [, style, stream] = /^PySys_(Format|Write)Std(out|err)$/.exec(name) ?? [];
  if (style === "Write") return t.call(t.batch.support.printTo, `"std${stream}"`, ...argumentTexts(t, call));
  if (style) {
    const text = t.hold({ text: t.call("HPyUnicode_FromFormat", ...formatted(t, call.arguments)), fresh: "text" }).text;
    return t.call(t.batch.support.writeTo, `"std${stream}"`, text);
  }
  const counterpart = counterpartOf(name);
  if (counterpart) {
    const text = joined(t, call, counterpart, argumentTexts(t, call));
    return /^PyBytes_As_?String$/i.test(name) && !isReadOnly(t, call) ? `(char *)${text}` : text;
  }
  const template = specialTemplate(t, call) ?? templateOf(name);
  if (template) {
    const isStatement = t.index.parentOf(call)?.kind === "expression";
    const used = isStatement ? template.replace(/^\((.*), 0\)$/, "$1").replace(/^@statusOf/, "HPy_Close") : template;
    return filled(t, used, argumentTexts(t, call));
  }
  if (!involvesObjects(call.type) && !call.arguments.some(({ type }) => involvesObjects(type))) return undefined;
  if (!callee) refuse(`it passes objects through the pointer \`${textOf(call.callee)}\``);
  return bridgedCall(t, call);
}

/** HPy's bytes are `const`. */
function isReadOnly(t: Translation, call: Call): boolean {
  const parent = t.index.parentOf(call);
  const declared =
    parent?.kind === "declaration"
      ? parent.declarators.find(({ initializer }) => initializer === call)?.type
      : undefined;
  const position = parent?.kind === "call" ? parent.arguments.indexOf(call) : -1;
  const type =
    declared ??
    (parent?.kind === "call"
      ? calleeOf(parent)?.type.parameters[position]?.type
      : parent?.kind === "assignment"
        ? parent.target.type
        : undefined);
  if (parent?.kind === "call" && position === 0 && /^(mem(cpy|set|move)|strn?cpy|sn?printf)$/.test(nameCalled(parent)))
    refuse("it writes into a `bytes`, which HPy does not allow");
  return type?.kind !== "pointer" || type.target.isConst === true;
}

function argumentTexts(t: Translation, call: Call): readonly string[] {
  const parameters = calleeOf(call)?.type.parameters ?? [];
  return call.arguments.map((argument, position) => {
    const written = asWritten(argument);
    return isObjectPointer(parameters[position]?.type ?? written.type) ? handle(t, written) : code(t, written);
  });
}

function filled(t: Translation, written: string, texts: readonly string[]): string {
  // A choice by a constant is made here.
  const template = written.replace(
    /\(\$(\d)\) > 0 \? ("\w+") : ("\w+")/,
    (choice, position: string, yes: string, no: string) => {
      const number = Number(texts[Number(position) - 1]);
      return Number.isNaN(number) ? choice : number > 0 ? yes : no;
    },
  );
  // A status is read from a result that the helper must not have to close.
  const [, inner] = /^@statusOf\(\^(.*)\)$/.exec(template) ?? [];
  if (inner) return t.call(t.batch.support.statusOf, t.hold({ text: filled(t, inner, texts), fresh: "outcome" }).text);
  const seen = new Set<string>();
  return template.replace(/\(\^|[$@#]\w+/g, (mark) => {
    const rest = mark.slice(1);
    if (mark === "(^") return `(${t.ctx}, `;
    if (mark.startsWith("$")) {
      const text = texts[Number(rest) - 1] ?? refuse("a call has too few arguments");
      // A handle that is assigned where it is first mentioned goes by its name from then on.
      const name = seen.has(mark) ? /^\((\w+) = /.exec(text)?.[1] : undefined;
      seen.add(mark);
      return name ?? text;
    }
    return mark.startsWith("@") ? t.batch.support[rest as Support] : t.hold(builtinNamed(t, rest)).text;
  });
}

/** The call under another name, with the author's line breaks and comments between its arguments. */
export function joined(
  t: Translation,
  call: Call,
  name: string,
  texts: readonly (string | undefined)[],
  addsContext: boolean = true,
): string {
  const { file, start } = spanOf(call);
  const opening = file.text.indexOf("(", start) + 1;
  const shift = name.length + 1 - (opening - start);
  const column = file.position(opening).column - 1;
  const parts = texts.flatMap((text, position) => {
    const [previous, argument] = [call.arguments[position - 1], call.arguments[position]];
    if (text === undefined) return [];
    const from = previous ? spanOf(asWritten(previous)).end : opening;
    const between = argument ? file.text.slice(from, spanOf(tokenRange(asWritten(argument).first)).start) : "";
    const gap = between.replace(/^[\s)]*,|\(+$/g, "");
    if (!/[\r\n]|\/\*/.test(gap)) return [` ${text}`];
    return [
      gap.replace(/(?<=[\r\n]) +$/, (margin) =>
        margin.length === column ? " ".repeat(Math.max(column + shift, 0)) : margin,
      ) + text,
    ];
  });
  const list = [...(addsContext ? [t.ctx] : []), ...parts].join(",");
  return `${name}(${list.replace(/^ (?=\S)/, "")})`;
}

/** `tp_name`, of which HPy gives only the part after the last dot. */
export function typeName(t: Translation, access: MemberAccess): string {
  const { object } = access;
  const { model } = t.batch.revision;
  const inner = withoutCasts(object);
  const instance =
    inner.kind === "call" && nameCalled(inner) === "Py_TYPE" ? variableIn(inner.arguments[0]) : undefined;
  const form = instance && t.forms.get(instance);
  const isSelf =
    t.batch.trustsSelf(t.fn) &&
    (form?.kind === "view" ? form.source : instance) === t.fn.parameters.find(({ type }) => isObjectPointer(type));
  const [owner, another] = model.types.filter((type) =>
    functionsOf(type).some((fn) => fn === t.signature.shim?.definition),
  );
  if (isSelf && owner?.name?.value && !another && ownFlag(owner, "BASETYPE") === false)
    return JSON.stringify(owner.name.value);
  if (!t.batch.mayLose) return bridgedMember(t, access);
  t.lose(
    "it reads `tp_name`, of which HPy gives only the last part",
    "HPy gives a type's name without its module, so a message that names another extension's type, or this one's, is shorter.",
  );
  if (!isObject(object)) refuse(`\`${textOf(object)}\` stays a static type`);
  return t.call("HPyType_GetName", handle(t, object));
}
