import { type Node, tokenRange } from "../../../runtime/c";
import { type Leftover, leftoversIn } from "../../flow";
import { type Defect, OwnershipAnalysis } from "../../flow/ownership";
import { leftoverFix, releaseFix, setRefFix } from "../../rewrite/ownership";
import { defineRule, type Report, type RuleContext } from "../rule";
import { code, listed } from "../wording";
import {
  capitalised,
  lineOf,
  method,
  nameOfCall,
  originNote,
  released,
  remark,
  reportsOf,
  subjectOf,
  type Wording,
} from "./reports";

const example = (cleanup: string): string =>
  method(
    "pair",
    "METH_O",
    `
        PyObject *text = PyObject_Str(arg);
        if (text == NULL)
            return NULL;
        PyObject *shown = PyObject_Repr(arg);
        if (shown == NULL) {${cleanup}
            return NULL;
        }
        return Py_BuildValue("NN", text, shown);`,
  );

export const leak = defineRule({
  id: "leak",
  summary: "An owned reference, handle, tracker, builder or `Py_buffer` is lost on some path.",
  why: `
    The object is never freed, nor is anything that it holds. A buffer that stays exported also stops its owner from
    being resized. Most leaks are on error paths, which tests seldom take. A reference in a plain struct, or in a module's
    state, is lost when the struct is freed or cleared without it.`,
  wrong: example(""),
  right: example("\n            Py_DECREF(text);"),
  fix: `
    Release it on that path. The quick-fix does so before each exit that loses it, or after its last use, and is offered
    only if the analysis then finds every path even.`,

  check: (context) => [
    ...context.each(
      leftoversIn(context.model),
      (leftover) => leftover.function,
      (leftover) => [reportLeftover(context, leftover)],
    ),
    ...reportsOf(context, ["leak", "overwritten-field"], (defect, analysis) => {
      if (defect.kind === "leak") return { ...wordLeak(defect), fixes: () => releaseFix(analysis, defect) };
      return {
        message: `${code(defect.holder.name ?? "")} is written over without releasing the object that it held. Use \`Py_XSETREF\`.`,
        fixes: () => setRefFix(analysis, defect),
      };
    }),
  ],
});

function reportLeftover({ model, configuration }: RuleContext, leftover: Leftover): Report {
  const { function: fn, member, evidence, sibling, free, isFinal } = leftover;
  const name = code(member.name ?? "");
  const ending = free
    ? "frees its struct"
    : sibling
      ? "releases the other members of its struct"
      : "clears the module's state";
  return {
    at: free ?? tokenRange(fn.name),
    severity: isFinal ? "info" : "warning",
    message: `${name} owns a reference, but ${code(fn.symbol.name)} ${ending} without releasing it.`,
    notes: [{ at: evidence, message: `this shows that ${name} owns its object` }],
    fixes: () => leftoverFix(OwnershipAnalysis.of(model, configuration), leftover),
  };
}

const THINGS = {
  reference: "reference",
  handle: "handle",
  tracker: "tracker",
  builder: "builder",
  buffer: "buffer",
  data: "",
};

function wordLeak({ reference, places: exits, everywhere, node }: Defect<"leak">): Wording {
  const { source, origin, resource } = reference;
  const verb = resource === "builder" ? "built or cancelled" : released(reference);
  const isIncref = (node !== origin || source === "unknown") && node.kind === "call";
  const isTakenOver = origin.kind !== "call" && source === "new";
  const at = origin.kind === "function" && node === origin ? reference.variable?.token : undefined;
  const subject = isIncref
    ? `the reference that ${nameOfCall(node)} takes${node === origin && !reference.variable ? "" : ` to ${subjectOf(reference)}`}`
    : reference.variable && origin.kind === "call"
      ? `${subjectOf(reference)}, a new ${THINGS[resource]} from ${nameOfCall(origin)},`
      : at
        ? `${subjectOf(reference)}, which the callers give away,`
        : isTakenOver && !reference.variable
          ? "the object that this field held"
          : subjectOf(reference);
  const lines = [...new Set(exits.map(lineOf))].sort((left, right) => left - right).map(String);
  const where = `${lines.length > 1 ? "lines" : "line"} ${listed(lines)}`;
  const isOverwritten = exits.length > 0 && exits.every(({ kind }) => kind === "assignment");
  const message =
    source === "parameter" && !isIncref
      ? `This function takes ${subjectOf(reference)} over on its other paths, but not on this one, so it leaks.`
      : isOverwritten
        ? `${capitalised(subject)} is written over on ${where} before it is ${verb}.`
        : everywhere
          ? `${capitalised(subject)} is never ${verb}.`
          : `${capitalised(subject)} is not ${verb} on the ${lines.length > 1 ? "paths that leave" : "path that leaves"} by ${where}.`;
  return {
    message,
    at: at && tokenRange(at),
    before: [
      source === "parameter" || at
        ? undefined
        : isIncref
          ? remark(node, "the reference is taken here")
          : originNote(reference),
    ],
    after: (everywhere && !isOverwritten ? [] : exits).map((exit) => remark(exit, lossAt(exit))),
  };
}

function lossAt({ kind }: Node): string {
  if (kind === "assignment") return "it is written over here";
  return kind === "return" || kind === "block" || kind === "goto"
    ? "it is lost here"
    : "it is lost when the loop goes round";
}
