// A store reads a field's old value, so an object's memory must start out zeroed.
import {
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type Node,
  producerOf,
  textOf,
  typeText,
  withoutCasts,
} from "../../../runtime/c";
import { recordOf } from "../../model";
import { refuse } from "../refusal";
import { removeStatements, statementOf } from "../syntax";
import { holdsFields } from "./plan";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";
import { codeOf } from "./rows";

const UNZEROED = /^_?PyObject_(GC_)?New$/i;
const UNSUPPORTED = /^(PyObject_(Init|INIT)\w*|_Py_NewReference)$/;

export function allocateZeroed(revision: Revision, fields: ReadonlySet<string>): void {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const isPorted = (node: Node | undefined): boolean => {
    const record = node && "type" in node && node.type.kind === "pointer" ? recordOf(node.type.target) : undefined;
    return record !== undefined && holdsFields(record, fields);
  };
  const named = (node: Node, pattern: RegExp): node is Call =>
    node.kind === "call" && pattern.test(calleeOf(node)?.name ?? "");
  const takesPorted = ({ arguments: [first] }: Call): boolean => first !== undefined && isPorted(withoutCasts(first));

  revision.step((editor) => {
    const untracked: Call[] = [];
    let tracksAtOnce = false;
    for (const fn of unit.functions) {
      const nodes = descendants(fn.body);
      const manual = nodes.find((node) => named(node, UNSUPPORTED) && takesPorted(node));
      if (manual) refuse(`\`${textOf(manual)}\` makes an object out of memory that may not be zeroed`);
      const allocations = nodes
        .filter((node) => named(node, UNZEROED))
        .filter((call) => isPorted(index.parentOf(call)));
      for (const call of allocations) {
        const cast = index.parentOf(call);
        const [type] = call.arguments;
        const use = producerOf(call.first);
        if (cast?.kind !== "cast" || !type || (use && !use.macro.builtin))
          refuse(`\`${textOf(call)}\` cannot be made to zero the object`);
        const allocation = `PyType_GenericAlloc(${codeOf(editor, unit, written(type))}, 0)`;
        if (use) editor.replace(unit, cast, `(${typeText(cast.type)})${allocation}`);
        else editor.replace(unit, call, allocation);
      }
      const tracks = nodes.filter((node) => named(node, /^PyObject_GC_Track$/)).filter(takesPorted);
      if (!allocations.some((call) => calleeOf(call)?.name.includes("GC_"))) untracked.push(...tracks);
      else {
        tracksAtOnce = true;
        removeStatements(
          editor,
          fn,
          tracks.map((call) => statementOf(fn, call) ?? refuse(`\`${textOf(call)}\` is not a statement of its own`)),
        );
      }
    }
    if (tracksAtOnce && untracked[0])
      refuse(`\`${textOf(untracked[0])}\` would track an object that its allocation now tracks`);
  });
}

function written(argument: Expression): Expression {
  return argument.kind === "cast" && producerOf(argument.first)?.macro.builtin ? argument.operand : argument;
}
