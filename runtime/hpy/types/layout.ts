// A spec's layout over its live base, and the findings for what HPy accepts but cannot make work.

import {
  type BaseLayout,
  builtinLayout,
  type LayoutProblemKind,
  type LayoutSpec,
  layOutType,
  type TypeLayout,
} from "../../api";
import { Fault } from "../../machine";
import { baseLayoutOf, MemberFlag, type PyMember, type PyType } from "../../objects";
import type { RuleId } from "../../report";
import type { HpyRuntime } from "../runtime";
import { an } from "../wording";

interface Subject {
  readonly name: string;
  readonly spec: LayoutSpec;
  readonly base: PyType;
  readonly baseLayout: BaseLayout;
  readonly layout: TypeLayout;
}

type Explanation = readonly [RuleId, (subject: Subject) => string];

const ACCEPTED: Partial<Record<LayoutProblemKind, Explanation>> = {
  "pure-inherits-legacy": [
    "pure-inherits-legacy",
    ({ name, base }) =>
      `the pure type \`${name}\` has storage, which overlaps that of its legacy base \`${base.name}\``,
  ],
  "wrong-shape": [
    "shape-mismatch",
    ({ name, spec, base, baseLayout }) =>
      `\`${name}\` has the ${spec.shape} shape, but its base \`${base.name}\` needs the ${baseLayout.shape} shape`,
  ],
  "no-shape-for-base": [
    "opaque-base-extended",
    ({ name, base }) => `\`${name}\` adds storage to \`${base.name}\`, for which HPy has no shape, so the two overlap`,
  ],
  "overlaps-items": [
    "hpy-known-bug",
    ({ name, base }) => `the storage of \`${name}\` overlaps the items of a long enough \`${base.name}\``,
  ],
  "smaller-than-base": [
    "base-not-embedded",
    ({ name, base, layout }) =>
      `${an(name)} takes ${layout.basicsize} bytes, fewer than the ${base.basicsize} of its base \`${base.name}\``,
  ],
};

const REFUSED: Partial<Record<LayoutProblemKind, string>> = {
  "call-slot-with-items": "Cannot use HPy call protocol with var objects",
  "call-slot-without-size":
    "Cannot use HPy call protocol with legacy types that inherit the struct. Either set the basicsize to anon-zero value or use legacy slot 'Py_tp_call'.",
};

function layoutOfBase(hpy: HpyRuntime, base: PyType): BaseLayout {
  const made = hpy.types.of(base);
  if (made) return made.layout;
  const builtin = base.mro.find((type) => !type.fromExtension && !type.fromPython) ?? base;
  return { ...baseLayoutOf(base), shape: builtinLayout(hpy.py.version, builtin.name)?.shape };
}

export function layOut(hpy: HpyRuntime, name: string, spec: LayoutSpec, base: PyType): TypeLayout {
  const { py } = hpy;
  const baseLayout = layoutOfBase(hpy, base);
  const layout = layOutType(py.version, spec, baseLayout);
  for (const { kind } of layout.problems) {
    const refusal = REFUSED[kind];
    if (refusal) throw hpy.refuse("invalid-spec", "TypeError", refusal);
  }
  if (spec.shape === "Legacy" && spec.basicsize > 0 && spec.basicsize < py.layout.size) throw headMissing(name);
  const kind = layout.problems[0]?.kind;
  // A class written in Python has no struct that C could embed.
  const explanation = kind && ACCEPTED[kind === "pure-inherits-legacy" && base.fromPython ? "no-shape-for-base" : kind];
  if (!explanation) return layout;
  const [rule, explain] = explanation;
  const message = explain({ name, spec, base, baseLayout, layout });
  const raises = layout.problems.some((problem) => problem.raises);
  // The interpreter's own part of such an instance is overwritten or missing, and nothing that follows can be trusted.
  const breaksBuiltin =
    layout.basicsize < baseLayout.builtinSize || (rule !== "hpy-known-bug" && overlapsInterpreter(layout, base));
  if (breaksBuiltin && !raises) throw new Fault(rule, message);
  py.machine.report({ rule, message, severity: rule === "hpy-known-bug" ? "warning" : "error" });
  return layout;
}

function overlapsInterpreter({ payloadOffset, payloadSize, builtinSize }: TypeLayout, base: PyType): boolean {
  return payloadOffset > 0 && payloadSize > 0 && payloadOffset < (base.fromPython ? base.basicsize : builtinSize);
}

/** A member must lie in the user's struct, and one that can be set, clear of the object's header. */
export function checkMember(
  hpy: HpyRuntime,
  typeName: string,
  layout: TypeLayout,
  { name, offset, flags }: PyMember,
): void {
  const { py } = hpy;
  if (layout.payloadOffset === 0 && offset < py.layout.size && !(flags & MemberFlag.READONLY))
    throw headMissing(typeName);
  if (offset < layout.basicsize || layout.itemsize > 0) return;
  const message = `the member \`${name}\` lies beyond the ${layout.payloadSize} bytes that \`${typeName}\` asks for`;
  py.machine.report({ rule: "basicsize-mismatch", message });
}

export function headMissing(name: string): Fault {
  return new Fault(
    "legacy-head-missing",
    `\`${name}\` has the legacy shape, but its struct does not start with \`PyObject_HEAD\``,
  );
}
