// Rewrites function bodies in HPy, and drops their shims. What cannot be rewritten stays as it is, with the reason.
import {
  descendants,
  type FunctionDefinition,
  macrosOf,
  type Node,
  type RecordDefinition,
  spanOf,
  type Token,
} from "../../../runtime/c";
import { functionsOf, isObjectPointer, startsWith } from "../../model";
import { Editor } from "../editor";
import { Refusal, refuse } from "../refusal";
import { commentsIn, withComments } from "../style";
import { itemAt } from "../syntax";
import { fillsInPlace, isEmptyBytes } from "./body/bytes";
import { type Candidate, candidatesIn, writersOfGlobals } from "./body/candidates";
import { type Contract, contractOf } from "./body/contracts";
import { stripCounting } from "./body/counting";
import { settleVersions, watchInactive } from "./body/inactive";
import { indexObjects } from "./body/interior-pointers";
import { involvesObjects, isObject } from "./body/objects";
import { pointerFamilies, respellPointers } from "./body/pointers";
import { retireShims, sameSignature, shimsIn } from "./body/shim-shapes";
import { signaturesOf } from "./body/signatures";
import { translateFunction } from "./body/statements";
import { type Batch, Translation } from "./body/translation";
import { convertGlobals } from "./globals";
import { closeHandles } from "./handles/close-handles";
import { chooseHelperNames, type HelperNames, insertHelpers, removeHelpers } from "./helpers";
import { hpyTypesOf } from "./legacy-rows";
import { chooseNames, insertUsed } from "./library";
import { removeMacros, writeOut } from "./macro-uses";
import { moduleOf } from "./module";
import { nameOf } from "./naming";
import { removeEmptyTables } from "./port-type";
import { dropFlag } from "./pure-types";
import { functionNamed, UnitIndex } from "./references";
import type { Revision } from "./revision";
import { isSlotMethod, writeShims } from "./shims";
import { SUPPORT } from "./support";
import { mendLayout, realignLists, removeEmptyBranches, removeUnusedHandles, unwrapMacroBodies } from "./tidy";
import { requireWellFormed, undeclaredName } from "./well-formed";

export interface FunctionPort {
  readonly ported: readonly string[];
  /** Why each of the others stays legacy, as a clause about "it". */
  readonly legacy: ReadonlyMap<string, LegacyReason>;
  /** For each name of the C API that stays in ported code, the functions that use it. */
  readonly kept: Kept;
}

export interface LegacyReason {
  readonly reason: string;
  /** The function that holds it back, if the reason is not its own. */
  readonly heldBy?: string;
}

type Kept = Batch["kept"];
type Terms = Pick<Batch, "mayLose" | "kept" | "contracts">;
type Failures = Map<string, LegacyReason>;

/** With `only`, those functions and the ones that must go with them; else all that can be ported. */
export function portFunctions(revision: Revision, mayLose: boolean, only?: readonly string[]): FunctionPort {
  const helpers = chooseHelperNames(revision);
  const candidates = candidatesIn(revision, helpers);
  const wanted = new Set(only ?? candidates.keys());
  for (const name of wanted) for (const other of candidates.get(name)?.needs.keys() ?? []) wanted.add(other);
  const legacy: Failures = new Map();
  for (const name of wanted) {
    const reason = candidates.has(name) ? candidates.get(name)?.obstacle : "it does not use the C API";
    if (reason) legacy.set(name, { reason });
  }
  const contracts = new Map<string, Contract>();
  const canBeCalled = (name: string): boolean => {
    const fn = functionNamed(revision.unit, name);
    const contract = contracts.get(name) ?? (fn && contractOf(revision, fn));
    if (contract) contracts.set(name, contract);
    return contract !== undefined;
  };
  for (;;) {
    holdBack(candidates, wanted, legacy, canBeCalled);
    const ported = [...wanted].filter((name) => !legacy.has(name));
    if (ported.length === 0 || only?.every((name) => legacy.has(name))) return { ported: [], legacy, kept: new Map() };
    const known = legacy.size;
    const kept: Kept = new Map();
    const reason = revision.attempt(() =>
      portTogether(revision, helpers, ported, legacy, { mayLose, kept, contracts }),
    );
    if (reason === undefined) return { ported, legacy, kept };
    if (legacy.size === known) for (const name of ported) legacy.set(name, { reason });
  }
}

function holdBack(
  candidates: ReadonlyMap<string, Candidate>,
  wanted: ReadonlySet<string>,
  legacy: Failures,
  canBeCalled: (name: string) => boolean,
): void {
  for (const [heldBy] of legacy) {
    for (const name of wanted) {
      const { needs, callees } = candidates.get(name) ?? {};
      const clause = needs?.get(heldBy);
      if (!clause || legacy.has(name) || (callees?.has(heldBy) && canBeCalled(heldBy))) continue;
      legacy.set(name, { reason: `${clause}, which stays legacy`, heldBy });
    }
  }
}

function portTogether(
  revision: Revision,
  helpers: HelperNames,
  names: readonly string[],
  legacy: Failures,
  terms: Terms,
): void {
  /** What is refused of a shim is refused of its function. */
  const blamed = new Map(names.map((name) => [name, name]));
  const functions = (): readonly FunctionDefinition[] =>
    [...blamed.keys()].flatMap((name) => functionNamed(revision.unit, name) ?? []);
  const stepEach = (build: (editor: Editor, fn: FunctionDefinition) => void, more?: (editor: Editor) => void): void => {
    const known = legacy.size;
    const edits = functions().flatMap((fn) => {
      const editor = new Editor(revision.model.program);
      try {
        build(editor, fn);
        return editor.finish();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        legacy.set(blamed.get(fn.symbol.name) ?? fn.symbol.name, { reason: error.message });
        return [];
      }
    });
    if (legacy.size > known) refuse("a function stays legacy");
    const editor = new Editor(revision.model.program);
    more?.(editor);
    revision.apply([...edits, ...editor.finish()]);
  };

  const excused = new Set(revision.unit.functions.flatMap(({ body }) => descendants(body)).map(undeclaredName));
  settleVersions(revision, functions());
  const macros = writeOut(revision, () => [
    ...functions().flatMap((fn) => [fn.name, ...hiddenTokens(revision, fn)]),
    ...rowTokens(revision, names),
  ]);
  const watchers = new Map<string, (after: Revision) => void>();
  stepEach((editor, fn) => {
    if (fn.name.expansion) refuse(`it is written by the macro \`${fn.name.expansion.macro.name}\``);
    watchers.set(fn.symbol.name, watchInactive(revision, fn));
    if (macros.size > 0) unwrapMacroBodies(editor, fn);
  });
  for (let round = 0; round < 2; round++) stepEach((editor, fn) => indexObjects(editor, UnitIndex.of(revision), fn));
  writeShims(revision, new Set(names), helpers);
  removeEmptyTables(revision);
  insertHelpers(revision, helpers);
  const entries = new Set(shimsIn(revision, helpers).map(({ target }) => target.symbol.name));
  stepEach((editor, fn) => stripCounting(editor, UnitIndex.of(revision), fn, helpers, entries.has(fn.symbol.name)));

  const shims = shimsIn(revision, helpers).filter(({ target }) => blamed.has(target.symbol.name));
  const retired = shims.filter((shim) =>
    shims.every((other) => other.target !== shim.target || (other.isPlain && sameSignature(other, shim))),
  );
  for (const { definition, target } of shims.filter((shim) => !retired.includes(shim)))
    blamed.set(definition.symbol.name, target.symbol.name);
  const batch = batchOf(revision, helpers, functions(), retired, terms);
  stepEach(
    (editor, fn) => translateFunction(batch, editor, fn),
    (editor) => {
      retireShims(revision, editor, retired);
      respellPointers(revision, editor, batch.families, helpers.context);
    },
  );
  declareStructHelpers(revision);
  insertHelpers(revision, helpers);
  insertUsed(revision, SUPPORT, batch.support, helpers.context);
  allowAssignment(revision, batch);
  convertGlobals(revision, helpers.context);
  stepEach((editor, fn) =>
    closeHandles(
      editor,
      UnitIndex.of(revision),
      fn,
      fn.parameters[0]?.name ?? helpers.context,
      batch.support.replaceHandle,
    ),
  );
  insertUsed(revision, SUPPORT, batch.support, helpers.context);
  stepEach(removeEmptyBranches);
  stepEach(removeUnusedHandles);
  stepEach((editor, fn) => {
    watchers.get(fn.symbol.name)?.(revision);
    requireWellFormed(fn, excused);
    mendLayout(editor, fn);
  });
  stepEach((editor, fn) => realignLists(editor, UnitIndex.of(revision), fn));
  noteOutdatedComments(revision, functions());
  removeHelpers(revision, helpers);
  removeMacros(revision, macros);
}

/** The author's comments are never edited, so one that states a contract may now be wrong. */
function noteOutdatedComments(revision: Revision, functions: readonly FunctionDefinition[]): void {
  const outdated = functions.filter((fn) => {
    const { file, start } = withComments(spanOf(fn));
    return /\b(steals?|stolen|borrowed|consumes?)\b/i.test(
      commentsIn(file.text.slice(start, spanOf(fn.body).start)).join(),
    );
  });
  for (const { symbol } of outdated)
    revision.advice.add(
      `\`${symbol.name}\` now borrows its arguments and gives a new handle, whatever its comment says.`,
    );
}

function batchOf(
  revision: Revision,
  helpers: HelperNames,
  functions: readonly FunctionDefinition[],
  retired: Parameters<typeof signaturesOf>[2],
  terms: Terms,
): Batch {
  const { model, unit } = revision;
  const index = UnitIndex.of(revision);
  const families = pointerFamilies(revision).filter(({ targets }) => functions.some((fn) => targets.has(fn)));
  const signatures = signaturesOf(
    revision,
    functions,
    retired,
    new Set(families.flatMap(({ targets }) => [...targets])),
    new Set(terms.contracts.keys()),
  );
  const types = model.types.filter((type) => type.unit === unit && type.api === "hpy");
  const structs = types.flatMap(({ struct }) => struct?.record ?? []);
  const setUp = setUpFunctions(revision);
  const writers = writersOfGlobals(revision);
  let fillsBytes: boolean | undefined;
  const batch: Batch = {
    ...terms,
    families,
    patched: new Set(),
    fillsBytes: () => {
      const makesEmpty = ({ body }: FunctionDefinition): boolean =>
        descendants(body).some((node) => node.kind === "call" && isEmptyBytes(node));
      fillsBytes ??= unit.functions
        .filter(makesEmpty)
        .some((fn) => !signatures.has(fn) || fillsInPlace(new Translation(batch, new Editor(model.program), fn)));
      return fillsBytes;
    },
    revision,
    helpers,
    signatures,
    setUp,
    finalizing: new Set(
      model.slotFunctions("tp_finalize").flatMap(({ definition }) => [...model.calls.reachableFrom(definition)]),
    ),
    support: chooseNames(revision, SUPPORT),
    records: new Set(unit.records.filter((record) => structs.some((struct) => startsWith(struct, record)))),
    isFixed: (global) => (writers.get(global) ?? []).every((fn) => setUp.has(fn)),
    isEnclosed: (global) =>
      index.referencesTo(global).every(({ item }) => item.kind === "function" && signatures.has(item)),
    trustsSelf: (fn) => {
      const shims = retired.filter(({ target }) => target === fn).map(({ definition }) => definition);
      const isOperand = types.some(({ slots }) =>
        slots.some(
          ({ name, definition }) =>
            /^(nb_|tp_new)/.test(name) && shims.some((shim) => shim === definition && shim.parameters.length > 2),
        ),
      );
      return !isOperand && types.some((type) => functionsOf(type).some((each) => shims.includes(each)));
    },
  };
  return batch;
}

/** What runs at import, and is not also an entry point's to call. */
export function setUpFunctions(revision: Revision): ReadonlySet<FunctionDefinition> {
  const { model } = revision;
  const reached = (roots: readonly FunctionDefinition[]): readonly FunctionDefinition[] =>
    roots.flatMap((fn) => [...model.calls.reachableFrom(fn)]);
  const execs = moduleOf(revision).slots.flatMap(({ definition }) => definition ?? []);
  const later = new Set(
    reached([...model.types, ...model.modules].flatMap(functionsOf).filter((fn) => !execs.includes(fn))),
  );
  return new Set(reached(execs).filter((fn) => !later.has(fn)));
}

/** The tokens, written by the author's macros, of what must be translated or may need a close before it. */
function hiddenTokens(revision: Revision, fn: FunctionDefinition): readonly Token[] {
  const index = UnitIndex.of(revision);
  const matters = (node: Node): boolean =>
    isObject(node) ||
    ["return", "goto"].includes(node.kind) ||
    (node.kind === "declaration" && node.declarators.some(({ type }) => involvesObjects(type))) ||
    (node.kind === "call" &&
      node.callee.kind === "name" &&
      (/^Py(?!Mem_|OS_)/.test(node.callee.symbol.name) || node.callee.symbol.origin === "user") &&
      needsContext(node.callee.symbol.name));
  const candidates = new Set(
    revision.unit.functions
      .filter(({ body, type }) => isObjectPointer(type.result) || descendants(body).some(isObject))
      .map(({ symbol }) => symbol.name),
  );
  const needsContext = (name: string): boolean => name.startsWith("Py") || candidates.has(name);
  return descendants(fn.body)
    .filter(matters)
    .flatMap((node) => [node, ...(isObject(node) ? [index.useOf(node).user ?? node] : [])])
    .flatMap(({ first, last }) => [first, last])
    .filter((token) => macrosOf(token).some(({ macro }) => !macro.builtin && !isConstant(macro.body)));
}

function isConstant(body: readonly Token[]): boolean {
  return body.every(
    ({ kind }) => kind === "number" || kind === "string" || kind === "character" || kind === "punctuator",
  );
}

function rowTokens({ model }: Revision, names: readonly string[]): readonly Token[] {
  const isPorted = (fn: FunctionDefinition | undefined): boolean => names.includes(fn?.symbol.name ?? "");
  return [...model.types, ...model.modules]
    .flatMap(({ methods, getsets }) => [
      ...methods.filter(({ definition }) => isPorted(definition)),
      ...getsets.filter(({ getter, setter }) => isPorted(getter?.definition) || isPorted(setter?.definition)),
    ])
    .flatMap(({ list, api }) => (list && api === "capi" ? [list.first, list.last] : []));
}

/** A special method or an attribute can be assigned only to a type that is not immutable. */
function allowAssignment(revision: Revision, { support, patched }: Batch): void {
  const fillsSlots = functionNamed(revision.unit, support.fillSlot) !== undefined;
  const types = hpyTypesOf(revision).filter(
    (type) =>
      patched.has(nameOf(type)) ||
      (fillsSlots && type.methods.some(({ api, name }) => api === "hpy" && isSlotMethod(name))),
  );
  revision.step((editor) => dropFlag(editor, types, "Py_TPFLAGS_IMMUTABLETYPE"));
}

/** Gives `T_AsStruct` to each struct for which the code now calls it. */
function declareStructHelpers(revision: Revision): void {
  const { unit } = revision;
  const isMissing = (name: string): boolean =>
    unit.lookup(name)?.origin !== "user" && unit.tokens.some(({ text }) => text === name);
  const structName = (record: RecordDefinition): string | undefined => record.typedefName ?? record.tag;
  revision.step((editor) => {
    for (const record of unit.records.filter(
      (each) => !functionNamed(unit, `${structName(each)}_AsStruct`) && isMissing(`${structName(each)}_AsStruct`),
    )) {
      const typedef = record.typedefName ? [] : [`typedef struct ${record.tag} ${record.tag};`];
      const items = [record.token, unit.lookup(record.typedefName ?? "")?.token ?? record.token].map((token) =>
        itemAt(unit, token),
      );
      const last = unit.items.findLast((item) => items.includes(item));
      if (last) editor.insertBelow(unit, last, [...typedef, `HPyType_LEGACY_HELPERS(${structName(record)})`]);
    }
  });
}
