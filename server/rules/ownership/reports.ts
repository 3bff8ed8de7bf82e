// What the rules that word the ownership analysis share.
import { calleeOf, macrosOf, type Node, spanOf, type TokenRange, textOf, withoutCasts } from "../../../runtime/c";
import {
  type Defect,
  type Event,
  type Failure,
  type MistakeKind,
  OwnershipAnalysis,
  type Reference,
  type Trail,
  type Use,
} from "../../flow/ownership";
import type { Remark, Report, RuleContext } from "../rule";
import { code, userMacroOf } from "../wording";

const LONGEST_QUOTE = 40;
/** A path shows its last decisions, which are the ones that explain it. */
const MOST_STEPS = 6;

export interface Wording extends Pick<Report, "message" | "fixes"> {
  /** Where to report it, if not at the defect's node. */
  readonly at?: TokenRange;
  /** What comes before the path's decisions, and after them. */
  readonly before?: readonly (Remark | undefined)[];
  readonly after?: readonly (Remark | undefined)[];
}

export function reportsOf<Kind extends MistakeKind>(
  { model, configuration, each }: RuleContext,
  kinds: readonly Kind[],
  word: (defect: Defect<Kind>, analysis: OwnershipAnalysis) => Wording,
): Iterable<Report> {
  const analysis = OwnershipAnalysis.of(model, configuration);
  const unanalysed = each(
    analysis.unanalysed,
    (fn) => fn,
    (fn) => analysis.fail(fn),
  );
  const reports = each(
    analysis.defects(...kinds),
    (defect) => defect.function,
    (defect) => {
      const { at = defect.node, message, fixes, before = [], after = [] } = word(defect, analysis);
      const shown = (defect.consequences ?? []).map((use) => ({
        at: use,
        message: "a caller goes wrong here because of it",
      }));
      const notes = [...before, ...stepsOf(defect.trail, before[0]?.at as Node | undefined), ...after, ...shown];
      return [{ at, severity: defect.severity, message, fixes, notes: notes.filter((note) => note !== undefined) }];
    },
  );
  return [...unanalysed, ...reports];
}

/** The decisions that were made on the path since it passed `start`. */
function stepsOf(trail: Trail | undefined, start: Node | undefined): readonly Remark[] {
  const from = start && spanOf(start);
  const steps: Remark[] = [];
  for (let link = trail; link && steps.length < MOST_STEPS; link = link.previous) {
    const { node, step } = link;
    const span = spanOf(node);
    if (from && span.file === from.file && span.end < from.start) break;
    if (step === "fails") steps.push({ at: node, message: `${nameOfCall(node)} fails` });
    else if (node.first.spelling.file.builtin && node.last.spelling.file.builtin) continue;
    else if (step === "jump") steps.push({ at: node, message: `the path takes this ${code(node.kind)}` });
    else steps.push({ at: node, message: `${quote(node)} is ${truthOf(node, step)}` });
  }
  return steps.reverse();
}

function truthOf(node: Node, step: "true" | "false"): string {
  if (!("type" in node) || node.type.kind !== "pointer") return step;
  return step === "true" ? "not null" : "null";
}

/** What a macro's body wrote is shown by its own name, if it has one, and not as the macro's use. */
export function quote(node: Node): string {
  const own = node.kind === "name" ? node.symbol.name : node.kind === "member" ? node.name : undefined;
  const text =
    own !== undefined && (userMacroOf(node) ?? userMacroOf({ first: node.last, last: node.last })) ? own : textOf(node);
  return code(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE - 1)}…` : text);
}

/** The function that a call names, under the name that the user wrote if the API has two. */
export function nameOfCall(node: Node): string {
  if (node.kind !== "call") return quote(node);
  const callee = withoutCasts(node.callee);
  const written = macrosOf(callee.first).findLast(({ macro }) => macro.builtin)?.macro.name;
  return code(written ?? calleeOf(node)?.name ?? (callee.kind === "member" ? callee.name : textOf(callee)));
}

export function lineOf(node: Node): number {
  const { file, start } = spanOf(node);
  return file.position(node.kind === "block" ? spanOf(node).end - 1 : start).line;
}

/** A block stands for its closing brace. */
export function remark(node: Node | undefined, message: string): Remark | undefined {
  const at =
    node?.kind === "block"
      ? { first: node.last, last: node.last }
      : node?.kind === "function"
        ? { first: node.name, last: node.name }
        : node;
  return at && { at, message };
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** What to call the thing that a reference is to. */
export function subjectOf({ variable, origin, source }: Reference): string {
  if (variable)
    return code(source === "constant" ? variable.name.replace(/^_(Py_\w+?)(Struct|Object)$/, "$1") : variable.name);
  if (origin.kind === "call" && source !== "constant") return `the result of ${nameOfCall(origin)}`;
  return origin.kind === "function" ? "this argument" : source === "constant" ? "this constant" : quote(origin);
}

export function operandOf({ operand }: Use, otherwise: string): string {
  const named =
    operand && "type" in operand && operand.kind !== "function" && operand.kind !== "list"
      ? withoutCasts(operand)
      : undefined;
  if (!named) return otherwise;
  return named.kind === "call"
    ? `the result of ${nameOfCall(named)}`
    : quote(named.kind === "address" ? named.operand : named);
}

export function isHandle({ resource }: Reference): boolean {
  return resource !== "reference" && resource !== "buffer" && resource !== "data";
}

export function released(reference: Reference): string {
  return isHandle(reference) ? "closed" : "released";
}

/** Why the function does not own it: "an argument, which the caller owns". */
export function loanOf({ source, origin, given }: Reference): string {
  if (source === "argument") return "an argument, which the caller owns";
  if (source === "constant") return "a constant, which this function does not own";
  if (source === "memory") return origin.kind === "name" ? "owned by a global" : "owned by the field that holds it";
  if (source === "new" && given) return `no longer owned since line ${lineOf(given.node)}`;
  return origin.kind === "call" ? `borrowed from ${nameOfCall(origin)}` : "borrowed from its container";
}

export function originNote(reference: Reference): Remark | undefined {
  const { source, origin, handover } = reference;
  if (source === "constant" || origin.kind === "function") return undefined;
  if (source === "new" || source === "presumed")
    return remark(
      origin,
      origin.kind === "call"
        ? `${nameOfCall(origin)} gives ${isHandle(reference) ? "a new handle" : "a new reference"}`
        : "the field's reference is taken over here",
    );
  return remark(origin, handover ? `${nameOfCall(origin)} only lends its result` : "it is borrowed here");
}

export function eventNote({ how, node }: Event, reference: Reference): Remark | undefined {
  const messages: Record<Event["how"], string> = {
    released:
      reference.resource === "data" || reference.lender !== undefined
        ? "its owner is released here"
        : `it is ${released(reference)} here`,
    stolen: `${nameOfCall(node)} takes it over`,
    stored: "this field takes it over",
    "lender-released": "its lender is released here",
    "lender-changed": "its lender is changed here",
    detached: "other threads can change its lender from here",
  };
  return remark(node, messages[how]);
}

/** The calls inside helpers that a failure comes from. */
export function failureNotes({ inner }: Failure): readonly (Remark | undefined)[] {
  if (!inner) return [];
  const what =
    inner.kind === "raise" && !inner.inner ? "the exception is set here" : `${code(inner.name)} can fail here`;
  return [...failureNotes(inner), remark(inner.node, what)];
}

/** An example for a rule's page: the function, and the table that makes it an entry point. */
export function method(name: string, flags: string, body: string): string {
  const parameter = flags === "METH_O" ? "arg" : "args";
  return `
    static PyObject *${name}(PyObject *module, PyObject *${parameter})
    {${body}
    }

    static PyMethodDef methods[] = {{"${name}", ${name}, ${flags}}, {NULL}};`;
}
