// Takes the interpreter out of a destroy function. Each use is dropped, given the raw allocator, or moved to a finalizer.
import { apiFacts } from "../../runtime/api";
import { descendants, type FunctionDefinition, isNamed, type Node, type Statement, textOf } from "../../runtime/c";
import type { Fix } from "../../runtime/report";
import {
  append,
  chainTo,
  inheritedSlot,
  isSelf,
  type Meaning,
  type Model,
  type SlotFunction,
  type Step,
  type TracedCall,
  traceFrom,
} from "../model";
import { useRawAllocator } from "./allocators";
import { buildFix } from "./editor";
import { writeFinalizer } from "./finalizer";
import { removeUnusedContexts } from "./references/unused-contexts";
import { refuse } from "./refusal";
import { extractsOf, isPrivateTo } from "./split-destroy";
import { removeStatements, requireParsed, statementOf } from "./syntax";

/** What HPy does itself after destroy, or has done before it. */
const TEARDOWN_CALLS = /^(PyObject_(GC_UnTrack|GC_Del|Free|Del))$/;
const FIELD_RELEASES = /^(Py_(X?DECREF|CLEAR|DecRef)|HPy_Close|HPyField_Store)$/;

export type Remedy = "drop" | "raw-allocator" | "attachment" | "finalizer";

/** What becomes of one use of the interpreter. */
export function remedyFor(model: Model, destroy: SlotFunction, step: Step): Remedy {
  if (step.kind !== "call") return "finalizer";
  const name = step.callee?.symbol.name ?? "";
  const [first = []] = step.arguments;
  if ((step.slot === "tp_free" || TEARDOWN_CALLS.test(name)) && first.some(isSelf)) return "drop";
  if (/^PyGILState_(Ensure|Release)$/.test(name)) return "attachment";
  const family = apiFacts(name)?.allocator?.family;
  if (family === "PyMem" || family === "PyObject") return "raw-allocator";
  const ownType = /^Py_X?DECREF$/.test(name) && first.some((meaning) => meaning.kind === "type" && meaning.own);
  return ownType || releasesTraversedField(model, destroy, step) ? "drop" : "finalizer";
}

function fieldName(meaning: Meaning): string | undefined {
  const steps = meaning.kind === "part" ? meaning.path : [];
  const field = steps.findLast(
    (step) =>
      step !== "element" &&
      (isNamed(step.type, "HPyField") || (step.type.kind === "array" && isNamed(step.type.element, "HPyField"))),
  );
  return field === "element" ? undefined : field?.name;
}

/** HPy has already released each `HPyField` that traverse visits. */
function releasesTraversedField(model: Model, { type }: SlotFunction, step: TracedCall): boolean {
  const name = step.callee?.symbol.name ?? "";
  const definition = inheritedSlot(type, "tp_traverse")?.definition;
  if (!FIELD_RELEASES.test(name) || !definition) return false;
  const stored = step.node.arguments[3];
  if (stored && textOf(stored) !== "HPy_NULL") return false;
  const operand = name === "HPyField_Store" ? step.arguments[2] : step.arguments.at(-1);
  const loaded = descendants(step.node).flatMap((node) =>
    node.kind === "member" && isNamed(node.type, "HPyField") ? [node.name] : [],
  );
  const fields = [...(operand ?? []).flatMap((meaning) => fieldName(meaning) ?? []), ...loaded];
  const visited = traceFrom(model, { definition, instances: [type] }).flatMap((visit) =>
    visit.kind === "call" && !visit.callee ? (visit.arguments[0] ?? []).map(fieldName) : [],
  );
  return fields.length > 0 && fields.every((field) => visited.includes(field));
}

/** One edit that leaves the destroy function with no use of the interpreter. `uses` are among `steps`. */
export function cleanDestroy(model: Model, destroy: SlotFunction, steps: readonly Step[], uses: readonly Step[]): Fix {
  const remedies = new Map(uses.map((step) => [step, remedyFor(model, destroy, step)]));
  const callsFor = (...wanted: Remedy[]): readonly TracedCall[] =>
    uses.filter(
      (step): step is TracedCall => step.kind === "call" && wanted.some((remedy) => remedies.get(step) === remedy),
    );
  const inDropped = new Set<Node>(callsFor("drop").flatMap(({ node }) => descendants(node)));
  const work = uses.filter((step) => remedies.get(step) === "finalizer" && !inDropped.has(step.node));
  const [allocations, releases] = [callsFor("raw-allocator"), callsFor("drop")];
  const title = titleFor(work.length, allocations.length, releases.length);
  const safe = work.length === 0 && releases.length === 0 && callsFor("attachment").length === 0;

  return buildFix(model.program, { title, safe }, (editor) => {
    requireParsed(new Set(steps.map((step) => step.frame.function)));
    const dropped = new Map<FunctionDefinition, Statement[]>();
    for (const step of callsFor("drop", "attachment")) {
      const fn = step.frame.function;
      // A helper that moves whole may keep attaching, which is harmless in a finalizer.
      if (step.frame.entry && remedies.get(step) === "attachment" && work.some(({ frame }) => frame === step.frame))
        continue;
      if (!isPrivateTo(model, step.frame))
        refuse(`\`${fn.symbol.name}\` has other callers, which may need \`${textOf(step.node)}\``);
      append(
        dropped,
        fn,
        statementOf(fn, step.node) ?? refuse(`\`${textOf(step.node)}\` is part of a larger expression`),
      );
    }
    if (allocations.length > 0)
      useRawAllocator(
        editor,
        model,
        allocations.map(({ node }) => node),
      );

    const [first] = work;
    const stays = (step: TracedCall): boolean => [...releases, ...allocations].some(({ node }) => node === step.node);
    const trace = { model, steps, work, dropped: new Set([...dropped.values()].flat()), stays };
    const extracts = first ? extractsOf(trace, (chainTo(first)[0] ?? first).frame) : [];
    const advice = first && writeFinalizer(editor, model, destroy, extracts);
    const moved = new Set<Node>(
      extracts.flatMap((extract) => extract.moved.flatMap((statement) => descendants(statement))),
    );
    for (const fn of new Set([...dropped.keys(), ...extracts.map((extract) => extract.function)])) {
      const gone = extracts.flatMap((extract) => (extract.function === fn ? extract.moved : []));
      removeStatements(
        editor,
        fn,
        (dropped.get(fn) ?? []).filter((statement) => !moved.has(statement)),
        gone,
      );
    }
    // The helpers that the work enters now take the finalizer's context.
    const entered = extracts.flatMap((extract) =>
      extract.steps.flatMap(({ frame }) => (frame.function === extract.function ? [] : [frame.function.body])),
    );
    removeUnusedContexts(editor, model, [
      ...trace.dropped,
      ...extracts.flatMap((extract) => extract.moved),
      ...entered,
    ]);
    return advice;
  });
}

function titleFor(work: number, allocations: number, releases: number): string {
  if (work > 0) return "Move the interpreter work to a finalizer";
  if (allocations > 0)
    return `Allocate and free with \`PyMem_Raw*\`${releases > 0 ? ", and drop what HPy does itself" : ""}`;
  return releases > 0 ? "Drop what HPy does itself" : "Stop attaching to the interpreter";
}
