// What becomes of each parameter of the functions that are ported together, and the edits of their headers.
import {
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type FunctionType,
  isNamed,
  type Node,
  spanOf,
  type Token,
  type TokenRange,
  textOf,
  tokenRange,
  typeText,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { spanText } from "../../../../runtime/report";
import { isContextPointer, isObjectPointer } from "../../../model";
import type { Editor } from "../../editor";
import { refuse } from "../../refusal";
import { positionIn, UnitIndex } from "../references";
import type { Revision } from "../revision";
import { instanceRecord, isCallOf, isNull, isObject, isPlainObject, nameCalled, PARSES, variableIn } from "./objects";
import type { Shim } from "./shim-shapes";

/**
 * `native`: as it was, a pointer to an instance's struct included. `vector`: the tuple of arguments, now an array
 * and a count. `array` and `count`: those of `METH_FASTCALL`. `names`: the keyword dict, now a tuple of names.
 * `output`: a pointer through which the function gives back an object.
 */
export type Role = "native" | "handle" | "vector" | "array" | "count" | "names" | "output" | "dropped";

export interface Signature {
  /** By the position of the parameter. */
  readonly roles: Role[];
  /** The shim whose place it takes. */
  readonly shim: Shim | undefined;
}

export type Signatures = ReadonlyMap<FunctionDefinition, Signature>;

export function signaturesOf(
  revision: Revision,
  functions: readonly FunctionDefinition[],
  retired: readonly Shim[],
  pointedTo: ReadonlySet<FunctionDefinition>,
  lentTo: ReadonlySet<string>,
): Signatures {
  const index = UnitIndex.of(revision);
  const signatures = new Map(
    functions.map((fn): [FunctionDefinition, Signature] => {
      const shim = retired.find(({ target }) => target === fn);
      const roles = fn.parameters.map(({ type }, position): Role => {
        if (shim) return roleOf(shim, shim.call.arguments[position]);
        if (isOutput(index, fn.parameters[position])) return "output";
        return isObjectPointer(type) && !instanceRecord(type) ? "handle" : "native";
      });
      return [fn, { roles, shim }];
    }),
  );
  const roleAt = (fn: FunctionDefinition | undefined, position: number): Role =>
    (fn && signatures.get(fn)?.roles[position]) ?? "native";

  const needsHandle = (node: Node): boolean => {
    const { user, operand } = index.useOf(node);
    if (isObject(operand) && !instanceRecord(operand.type)) return true;
    if (user?.kind === "member")
      return (
        user.path.some(({ name }) => name === "ob_base") ||
        index.ancestorsOf(user).some((outer) => outer.kind === "address" && isObject(outer))
      );
    if (user?.kind === "dereference") return false;
    const callee = user?.kind === "call" ? calleeOf(user)?.definition : undefined;
    const position = user?.kind === "call" ? positionIn(user.arguments, operand) : -1;
    const parameter = callee?.parameters[position];
    // A callee that stays legacy is lent the object.
    return (
      !parameter ||
      !callee ||
      lentTo.has(callee.symbol.name) ||
      !instanceRecord(parameter.type) ||
      roleAt(callee, position) !== "native"
    );
  };
  /** A helper that parses its caller's arguments takes them as the caller has them. */
  const inherited = (fn: FunctionDefinition, parameter: Variable, position: number): Role | undefined => {
    const isParsed = index.referencesTo(parameter).some(({ node }) => {
      const { user, operand } = index.useOf(node);
      if (user?.kind !== "call") return false;
      const at = positionIn(user.arguments, operand);
      return (isCallOf(user, PARSES) && at < 2) || ["vector", "names"].includes(roleAt(calleeOf(user)?.definition, at));
    });
    const given = revision.model.calls.directCallsOf(fn).map(({ call, caller }) => {
      const variable = variableIn(call.arguments[position]);
      return variable ? roleAt(caller, caller.parameters.indexOf(variable)) : "native";
    });
    return (["vector", "names"] as const).find(
      (role) => isParsed && given.length > 0 && given.every((each) => each === role),
    );
  };

  for (let changed = true; changed; ) {
    changed = false;
    for (const [fn, { roles, shim }] of signatures) {
      for (const [position, parameter] of shim || pointedTo.has(fn) ? [] : fn.parameters.entries()) {
        const role = roles[position];
        const upgraded =
          role === "native" &&
          instanceRecord(parameter.type) &&
          index.referencesTo(parameter).some(({ node }) => needsHandle(node));
        const next = upgraded ? "handle" : role === "handle" ? inherited(fn, parameter, position) : undefined;
        if (next) [roles[position], changed] = [next, true];
      }
    }
  }
  return signatures;
}

/** A `PyObject **` that is only dereferenced, and is written before it is read. */
function isOutput(index: UnitIndex, parameter: Variable | undefined): boolean {
  if (parameter?.type.kind !== "pointer" || !isPlainObject(parameter.type.target)) return false;
  const places = index.referencesTo(parameter).map(({ node }) => index.parentOf(node));
  const first = places[0] && index.parentOf(places[0]);
  const isWritten =
    first?.kind === "assignment" &&
    first.target === places[0] &&
    !descendants(first.value).some((node) => variableIn(node) === parameter);
  return isWritten && places.every((place) => place?.kind === "dereference");
}

function roleOf({ definition }: Shim, argument: Expression | undefined): Role {
  if (!argument || isNull(argument)) return "dropped";
  const inner = withoutCasts(argument);
  if (inner.kind === "call") return nameCalled(inner) === "PySequence_Fast_ITEMS" ? "array" : "handle";
  const variable = variableIn(inner);
  if (variable && definition.parameters.includes(variable)) return variable.name === "nargs" ? "count" : "native";
  return variable?.name === "tuple" ? "vector" : "names";
}

export interface Header {
  readonly context: string;
  /** The name that a parameter's handle has. */
  handleName(parameter: Variable): string;
  /** The name of the count that goes with a `vector`. */
  readonly count: string;
}

/** Edits the definition's header and each prototype. */
export function rewriteHeaders(
  revision: Revision,
  editor: Editor,
  fn: FunctionDefinition,
  { roles, shim }: Signature,
  header: Header,
): void {
  const hasContext = fn.parameters.some(({ type }) => isContextPointer(type));
  // The shim's parameters, less those that the function's own have taken.
  const spare = [...(shim?.definition.parameters.slice(1) ?? [])];
  const texts = fn.parameters.map((parameter, position): string | undefined => {
    const name = header.handleName(parameter).replace(/^_unused_/, "") || spare[0]?.name;
    const role = roles[position];
    if (isContextPointer(parameter.type)) return undefined;
    if (role === "dropped") return "";
    const model = spare.shift();
    if (role === "native")
      return model && (model.type.kind !== parameter.type.kind || parameter.type.kind === "integer")
        ? typeText(model.type, name)
        : undefined;
    if (role === "output") return `HPy *${name}`;
    if (role === "count") return `size_t ${name}`;
    if (role === "array") return `const HPy *${name}`;
    if (role !== "vector") return `HPy ${name}`;
    const count = spare.shift();
    return `const HPy *${name}, ${count ? typeText(count.type, header.count) : `size_t ${header.count}`}`;
  });
  const taken = new Set(spanText(spanOf(fn)).match(/\w+/g));
  const added = spare
    .map(({ type, name }) => `, ${typeText(type, taken.has(name) ? `unused_${name}` : name)}`)
    .join("");

  const edit = (type: FunctionType, first: Token, name: Token): void => {
    const { unit } = revision;
    const list = type.parameterList ?? refuse("it is declared through a typedef");
    if (type.parameters.length !== fn.parameters.length) refuse("its prototype does not list its parameters");
    const head = { ...spanOf(tokenRange(first)), end: name.spelling.start };
    editor.replaceSpan(head, resultText(spanText(head), fn, shim));
    const open = editor.span(unit, tokenRange(list.first));
    const context = `HPyContext *${header.context}`;
    if (type.parameters.length === 0) {
      editor.replace(unit, list, `(${context}${added})`);
      return;
    }
    if (!hasContext)
      editor.insert(open.file, open.end, `${context},${/[\r\n]/.test(open.file.text[open.end] ?? "") ? "" : " "}`);
    const spanAt = (position: number): ReturnType<typeof spanOf> =>
      spanOf(type.parameters[position]?.range ?? (list as TokenRange));
    for (const [position, text] of texts.entries()) {
      const span = spanAt(position);
      if (text !== undefined)
        editor.replaceSpan(text === "" ? { ...span, start: spanAt(position - 1).end } : span, text);
    }
    if (added) editor.insert(open.file, spanAt(texts.length - 1).end, added);
  };
  edit(fn.type, fn.first, fn.name);
  for (const { item, declarator } of UnitIndex.of(revision).declarationsOf(fn.symbol)) {
    if (item.declarators.length > 1 || declarator.type.kind !== "function")
      refuse(`\`${textOf(item)}\` declares more than this function`);
    edit(declarator.type, item.first, declarator.name);
  }
}

/** What stands before the function's name. An `HPyDef` declares its function static, and with its own result. */
function resultText(written: string, { type: { result } }: FunctionDefinition, shim: Shim | undefined): string {
  const gap = /[\r\n]\s*$/.test(written) ? (/\s*$/.exec(written)?.[0] ?? " ").replace(/^[ \t]+/, "") : " ";
  const wanted = shim?.definition.type.result;
  const inline = /\binline\b|_INLINE\b/.test(written) ? "inline " : "";
  if (wanted) return `static ${inline}${isNamed(wanted, "HPy") ? "HPy" : typeText(wanted)}${gap}`;
  if (!isObjectPointer(result)) return written;
  const text = written.replace(/(?:const\s+)?(?:struct\s+)?\w+\s*\*\s*$/, `HPy${gap}`);
  return text === written ? refuse(`its result type \`${written.trim()}\` is not written as a plain pointer`) : text;
}
