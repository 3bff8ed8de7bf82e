// An instance of a heap type owns a reference to it, which a static type's dealloc and traverse know nothing of.
import { descendants, type FunctionDefinition, spanOf, textOf } from "../../../runtime/c";
import { chainTo, isSelf, ownSlot, rootNodeOf, type Step, type TypeDefinition, traceFrom } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { endsLine, indentationAt, layOut, lineEnd } from "../style";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";

const FREES = /^(PyObject_(GC_Del|Free|Del)|PyMem_Free)$/;

/** Makes each dealloc release the type, once per chain, and each traverse visit it. */
export function accountForType(revision: Revision, names: readonly string[]): void {
  const types = revision.types(names);
  revision.step((editor) => {
    for (const slot of ["tp_dealloc", "tp_traverse"]) {
      const functions = new Map(
        types.flatMap((type) => [ownSlot(type, slot)?.definition ?? []].flat().map((fn) => [fn, type])),
      );
      for (const [definition, type] of functions) {
        requireOnlyFor(revision, definition, slot, types);
        const steps = traceFrom(revision.model, { definition, instances: [type] });
        const delegates = steps.some(
          (step) => step.kind === "call" && step.callee?.definition && functions.has(step.callee.definition),
        );
        if (delegates || steps.some((step) => usesHeapBase(step, slot, type))) continue;
        if (slot === "tp_dealloc") releaseType(revision, editor, definition, steps);
        else visitType(revision, editor, definition);
      }
    }
  });
}

function usesHeapBase(step: Step, slot: string, type: TypeDefinition): boolean {
  const base = type.bases.find((each) => each.kind === "defined" && each.type.form !== "static");
  return step.kind === "call" && step.slot === slot && base !== undefined;
}

function requireOnlyFor(
  { model }: Revision,
  fn: FunctionDefinition,
  slot: string,
  types: readonly TypeDefinition[],
): void {
  const other = model.types.find((type) => !types.includes(type) && ownSlot(type, slot)?.definition === fn);
  if (other) refuse(`\`${fn.symbol.name}\` is also the \`${slot}\` of \`${other.label}\``);
}

function selfName(fn: FunctionDefinition): string {
  return fn.parameters[0]?.name || refuse(`\`${fn.symbol.name}\` does not name its instance`);
}

function releaseType(revision: Revision, editor: Editor, fn: FunctionDefinition, steps: readonly Step[]): void {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const frees = steps.filter((step) => {
    if (step.kind !== "call" || !step.arguments[0]?.some(isSelf)) return false;
    return step.slot === "tp_free" || step.slot === "tp_dealloc" || FREES.test(step.callee?.symbol.name ?? "");
  });
  const statements = [...new Set(frees.map((step) => index.parentOf(rootNodeOf(step))))];
  const [statement] = statements;
  const always =
    statement && frees.every((step) => [step, ...chainTo(step)].every(({ node }) => isUnconditional(index, node)));
  if (statements.length !== 1 || statement?.kind !== "expression" || !always) {
    refuse(`\`${fn.symbol.name}\` does not free the object in one place, after which it could release the type`);
  }
  const taken = new Set(descendants(fn.body).flatMap((node) => (node.kind === "name" ? [node.symbol.name] : [])));
  const name =
    ["type", "tp", "heap_type"].find((each) => !taken.has(each) && each !== selfName(fn)) ??
    editor.freshName(unit, "type");
  editor.prepend(unit, fn.body, fn.body.statements[0], [`PyTypeObject *${name} = Py_TYPE(${selfName(fn)});`]);
  const span = editor.span(unit, statement);
  const { file } = span;
  const release = `Py_DECREF(${name});`;
  if (!endsLine(span)) editor.insert(file, span.end, ` ${release}`);
  else
    editor.insert(
      file,
      lineEnd(file, span.end),
      layOut(editor.style(unit, file), [release], indentationAt(file, spanOf(statement).start)),
    );
}

function isUnconditional(index: UnitIndex, node: Step["node"]): boolean {
  return index.ancestorsOf(node).every(({ kind }) => ["expression", "cast", "block", "do", "function"].includes(kind));
}

function visitType({ unit }: Revision, editor: Editor, fn: FunctionDefinition): void {
  const [, visit, argument] = fn.parameters;
  if (visit?.name !== "visit" || argument?.name !== "arg") {
    refuse(`\`${textOf(fn.type.parameterList ?? fn)}\` does not have the names that \`Py_VISIT\` needs`);
  }
  editor.prepend(unit, fn.body, fn.body.statements[0], [`Py_VISIT(Py_TYPE(${selfName(fn)}));`]);
}
