// The whole-type edit that replaces a `tp_dealloc`: see docs/dealloc-guide.md for what it makes, and why.
import { apiFacts, type Configuration } from "../../../runtime/api";
import { textOf } from "../../../runtime/c";
import { type Fix, isAvailable } from "../../../runtime/report";
import { type Model, ownSlot, type TracedCall, type TypeDefinition, traceFrom } from "../../model";
import { useRawAllocator } from "../allocators";
import { refuse } from "../refusal";
import { requireParsed } from "../syntax";
import { allocateZeroed } from "./allocation";
import { passContext } from "./context";
import { convertFields } from "./fields";
import { accountForType } from "./heap-instances";
import { chooseHelperNames, insertHelpers } from "./helpers";
import { convertSpecs } from "./hpy-spec";
import { writeOutMacros } from "./macro-uses";
import { convertModule, includeHpy, moduleOf, requirePortableModule } from "./module";
import { nameOf } from "./naming";
import { type Plan, planPort } from "./plan";
import { removeUnused, UnitIndex } from "./references";
import { buildRevision, type Revision } from "./revision";
import { isZero, removeEntry, removeRow } from "./rows";
import { inlineSetters } from "./setters";
import { writeShims } from "./shims";
import { convertStaticTypes } from "./static-types";
import { stripTeardown, teardownFunctions } from "./teardown";

export function staticTypeFix(model: Model, configuration: Configuration, type: TypeDefinition): Fix {
  const plan = { title: `Make \`${type.label}\` from a \`PyType_Spec\``, safe: false };
  return buildRevision(model, type.unit, configuration, plan, (revision) => {
    accountForType(revision, convertStaticTypes(revision, [type]));
  });
}

/** The fixes for what is wrong with the destroy functions of a model. */
export type DestroyFixes = (model: Model) => readonly Fix[];

export function portTypeFix(
  model: Model,
  configuration: Configuration,
  type: TypeDefinition,
  destroyFixes: DestroyFixes,
): Fix {
  const title = `Port \`${type.label}\` to HPy fields, traverse and destroy`;
  return buildRevision(model, type.unit, configuration, { title, safe: false }, (revision) => {
    if (moduleOf(revision).form !== "hpy") revision.advice.add(BUILD_ADVICE);
    const others = portType(revision, type, destroyFixes).filter((name) => name !== nameOf(type));
    const labels = revision.types(others).map(({ label }) => `\`${label}\``);
    if (labels.length > 0) revision.advice.add(`${labels.join(" and ")} had to be ported with it.`);
  });
}

const BUILD_ADVICE =
  "The module now needs HPy to build: add `hpy` to the build's requirements, move the extension from `ext_modules` to `hpy_ext_modules`, and build with `--hpy-abi=hybrid` (or `cpython`).";

/** Gives the names of the types that it ported: this one, and those that had to go with it. */
export function portType(revision: Revision, type: TypeDefinition, destroyFixes: DestroyFixes): readonly string[] {
  const earlier = destroyFixes(revision.model).length;
  const names = convertType(revision, type);
  // A dealloc ran under the GIL, and a destroy may not: what it shares with other objects now needs a lock.
  for (let fixes = destroyFixes(revision.model); fixes.length > earlier; ) {
    const fix = fixes.find(isAvailable);
    const reason = fixes.flatMap((each) => (isAvailable(each) ? [] : [each.disabled]))[0];
    if (!fix) refuse(`as a destroy, the dealloc's work on shared state would need a lock, and ${reason}`);
    revision.apply(fix.edits);
    revision.advice.add("Destroy may run on any thread, so the state that it shares is now synchronised.");
    const left = destroyFixes(revision.model);
    if (left.length >= fixes.length) refuse("as a destroy, the dealloc's work on shared state would race");
    fixes = left;
  }
  return names;
}

function convertType(revision: Revision, type: TypeDefinition): readonly string[] {
  requireParsed(revision.unit.functions);
  requirePortableModule(revision);
  const plan = planPort(revision.model, type);
  const names = [...plan.types.keys()];
  const helpers = chooseHelperNames(revision);
  const reached = (): readonly string[] =>
    [...teardownFunctions(revision.types(names))].flatMap((fn) =>
      [...revision.model.calls.reachableFrom(fn)].map(({ symbol }) => symbol.name),
    );
  writeOutMacros(revision, plan.fields);
  inlineSetters(revision, plan.fields);
  const teardown = reached();
  noteOtherWorkOfClear(revision, plan);
  stripTeardown(revision, plan);
  const copies = reached();
  convertStaticTypes(revision, revision.types(names));
  includeHpy(revision);
  convertModule(revision, helpers);
  convertSpecs(revision, plan, helpers);
  removeUnused(revision, [...teardown, ...copies]);
  cleanDestroys(revision, names);
  allocateZeroed(revision, plan.fields);
  convertFields(revision, plan.fields, helpers);
  writeShims(revision, passContext(revision, helpers.context), helpers);
  removeEmptyTables(revision);
  insertHelpers(revision, helpers);
  return names;
}

function callsFrom({ model }: Revision, type: TypeDefinition, slot: string): readonly TracedCall[] {
  const definition = ownSlot(type, slot)?.definition;
  const steps = definition ? traceFrom(model, { definition, instances: [type] }) : [];
  return steps.filter((step): step is TracedCall => step.kind === "call" && !step.callee?.definition);
}

/** HPy clears a cycle through traverse, and ignores a legacy `tp_clear`. */
function noteOtherWorkOfClear(revision: Revision, plan: Plan): void {
  for (const type of revision.types([...plan.types.keys()])) {
    const other = callsFrom(revision, type, "tp_clear").find(
      ({ callee, slot }) => !slot && !/^Py_/.test(callee?.symbol.name ?? ""),
    );
    if (other)
      revision.advice.add(
        `HPy breaks cycles without \`tp_clear\`, so \`${textOf(other.node)}\` no longer runs at that point.`,
      );
  }
}

/** Destroy may not reach the interpreter. Python's allocators have raw twins; anything else needs a person. */
function cleanDestroys(revision: Revision, names: readonly string[]): void {
  const calls = revision.types(names).flatMap((type) => callsFrom(revision, type, "tp_destroy"));
  const factsOf = ({ callee }: TracedCall): ReturnType<typeof apiFacts> =>
    callee?.symbol.origin === "builtin" ? apiFacts(callee.symbol.name) : undefined;
  const attached = calls.filter((call) => call.slot || factsOf(call)?.needsThread || factsOf(call)?.attachment);
  const other = attached.find((call) => !factsOf(call)?.allocator);
  if (other)
    refuse(`the dealloc also does \`${textOf(other.node)}\`, which destroy may not: move that to a finalizer first`);
  if (attached.length > 0)
    revision.step((editor) =>
      useRawAllocator(
        editor,
        revision.model,
        attached.map(({ node }) => node),
      ),
    );
}

/** A legacy table with nothing left in it goes, with the row or entry that named it. */
export function removeEmptyTables(revision: Revision): void {
  // The table of slots may be empty once the tables that it lists have gone.
  for (let level = 0; level < 2; level++) removeEmptyLevel(revision);
}

function removeEmptyLevel(revision: Revision): void {
  const { model, unit } = revision;
  const index = UnitIndex.of(revision);
  const owners = [...model.types, ...model.modules].filter((owner) => owner.unit === unit && owner.api === "hpy");
  const empty = owners
    .flatMap(({ tables }) => tables)
    .filter(({ role, list, variable }) => role !== "defines" && role !== "globals" && variable && list && isZero(list));
  revision.step((editor) => {
    for (const { node } of empty) {
      const row = index.parentOf(node);
      if (row?.kind !== "list") refuse(`\`${textOf(node)}\` is not named by a plain initialiser`);
      if (index.parentOf(row)?.kind === "list") removeRow(editor, unit, row, `\`${textOf(node)}\``);
      else removeEntry(editor, unit, row, node);
    }
  });
  removeUnused(
    revision,
    empty.flatMap(({ variable }) => variable?.name ?? []),
  );
}
