// The steps of a port, in the order in which each result builds and runs. A step that is refused is left out.
import { familyOf, isFreeThreaded } from "../../runtime/api";
import {
  descendants,
  type FunctionDefinition,
  macrosOf,
  pointee,
  type Token,
  type TranslationUnit,
} from "../../runtime/c";
import { functionsOf, ownFlag, recordOf, shapeOf, type TypeDefinition } from "../model";
import type { PortScope, Standing } from "../protocol/port";
import { refuse } from "../rewrite";
import {
  candidatesIn,
  chooseHelperNames,
  convertLegacyRows,
  convertModule,
  dropDeadBranches,
  dropFlag,
  dropPythonHeader,
  type FunctionPort,
  finalizeByMethod,
  hpyTypesOf,
  includeHpy,
  insertHelpers,
  type LegacyReason,
  makePure,
  moduleOf,
  moveClassMethods,
  nameOf,
  portFunctions,
  portType,
  type Revision,
  requirePortableModule,
  unboundMethods,
  writeStandIns,
} from "../rewrite/port";
import { raceFixes } from "../rules/destruction/dealloc-decref";

/** What the steps did, and what they could not. Types are known by their dotted names. */
export class Progress {
  readonly steps: string[] = [];
  /** Why the module cannot become an HPy module. */
  blocked: string | undefined;
  readonly legacyTypes = new Map<string, string>();
  /** Why an HPy type keeps its `PyObject_HEAD`. */
  readonly hybridTypes = new Map<string, string>();
  readonly legacyFunctions = new Map<string, LegacyReason>();
  /** For each name of the C API that stays in ported code, the functions that use it. */
  kept: FunctionPort["kept"] = new Map();
  /** Why `Python.h` stays. */
  hybrid: string | undefined;
  /** The attempt that accepted losses and was undone. What stopped it is what keeps the module from the universal ABI. */
  boldest: (Pick<Revision, "model" | "unit"> & { readonly progress: Progress }) | undefined;
}

export function listed(names: readonly string[]): string {
  const quoted = names.map((name) => `\`${name}\``);
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(", ")} and ${quoted.at(-1)}` : quoted.join("");
}

/** In the hybrid ABI `hpy.h` includes `Python.h`, so a file may use the C API without including it. */
export function standingOf(unit: TranslationUnit): Standing {
  const includes = (header: RegExp): boolean => unit.inclusions.some(({ name }) => header.test(name));
  if (!includes(/(^|\/)hpy\.h$/)) return "c-api";
  const isLegacy = (token: Token): boolean => {
    const { text } = macrosOf(token).at(-1)?.first ?? token;
    return (
      /^_?Py[A-Z_]/.test(text) &&
      familyOf(text) === "capi" &&
      unit.lookup(text)?.origin !== "user" &&
      unit.macro(text)?.builtin !== false
    );
  };
  return includes(/(^|\/)Python\.h$/) || unit.tokens.some(isLegacy) ? "hybrid" : "universal";
}

function typesOf({ model, unit }: Revision): readonly TypeDefinition[] {
  return model.types.filter((type) => type.unit === unit);
}

/** A loss that buys nothing is not worth having, so a module that stays hybrid is ported again without any. */
export function portModule(revision: Revision, mayLose: boolean = true): Progress {
  const start = new Progress();
  defineModule(revision, start);
  if (start.blocked) return start;
  // Class methods are moved before their types are ported, so the two attempts can share only what precedes that.
  const movesMethods = typesOf(revision).some((type) => unboundMethods(type).length > 0);
  if (!movesMethods) defineTypes(revision, start, typesOf(revision));
  const undo = revision.checkpoint();
  const finish = (mayLose: boolean): Progress => {
    const progress = new Progress();
    progress.steps.push(...start.steps);
    for (const [name, reason] of start.legacyTypes) progress.legacyTypes.set(name, reason);
    if (movesMethods) {
      let moved: readonly string[] = [];
      if (mayLose)
        revision.attempt(() => {
          moved = moveClassMethods(revision);
        });
      defineTypes(revision, progress, typesOf(revision));
      revision.attempt(() =>
        revision.step((editor) => dropFlag(editor, revision.types(moved), "Py_TPFLAGS_IMMUTABLETYPE")),
      );
    }
    revision.attempt(() => writeStandIns(revision));
    for (const name of mayLose ? hpyTypesOf(revision).map(nameOf) : [])
      revision.attempt(() => finalizeByMethod(revision, name));
    portBodies(revision, progress, mayLose);
    purify(revision, progress, hpyTypesOf(revision).map(nameOf));
    if (standingOf(revision.unit) === "universal") return progress;
    progress.hybrid = revision.attempt(() => dropPythonHeader(revision));
    if (!progress.hybrid) progress.steps.push("Drop `Python.h`, and include the standard headers that it supplied.");
    return progress;
  };
  const bold = finish(true);
  if (!revision.hasLost || (mayLose && !bold.hybrid)) return bold;
  const { model, unit } = revision;
  undo();
  const cautious = finish(false);
  if (bold.hybrid) cautious.boldest = { progress: bold, model, unit };
  revision.hasLost = false;
  return cautious;
}

/** Ports one type or one function, and refuses if that cannot be done. */
export function portPart(revision: Revision, scope: Exclude<PortScope, { kind: "module" }>): Progress {
  const progress = new Progress();
  const fn = revision.unit.functions.find(({ symbol }) => symbol.name === scope.name);
  const types =
    scope.kind === "type"
      ? typesOf(revision).filter((type) => nameOf(type) === scope.name)
      : typesNeededBy(revision, fn);
  if (scope.kind === "type" ? types.length === 0 : !fn) refuse(`this file defines no ${scope.kind} \`${scope.name}\``);
  defineModule(revision, progress);
  if (progress.blocked) refuse(progress.blocked);
  defineTypes(revision, progress, types);
  if (scope.kind === "function") {
    portBodies(revision, progress, false, [scope.name]);
    const legacy = progress.legacyFunctions.get(scope.name);
    if (legacy) refuse(legacy.reason);
    return progress;
  }
  const reason = progress.legacyTypes.get(scope.name);
  if (reason) refuse(reason);
  const own = revision.types([scope.name]).flatMap(functionsOf);
  const reached = new Set(
    own.flatMap((each) => [...revision.model.calls.reachableFrom(each)]).map(({ symbol }) => symbol.name),
  );
  const legacy = [...candidatesIn(revision, chooseHelperNames(revision)).keys()].filter((name) => reached.has(name));
  portBodies(revision, progress, false, legacy);
  purify(revision, progress, [scope.name]);
  return progress;
}

/** The types that list, or are used by, the function and those that must go with it. */
function typesNeededBy(revision: Revision, fn: FunctionDefinition | undefined): readonly TypeDefinition[] {
  const candidates = candidatesIn(revision, chooseHelperNames(revision));
  const names = new Set([fn?.symbol.name ?? ""]);
  for (const name of names) for (const other of candidates.get(name)?.needs.keys() ?? []) names.add(other);
  const group = revision.unit.functions.filter(({ symbol }) => names.has(symbol.name));
  const nodes = group.flatMap(({ body }) => descendants(body));
  return typesOf(revision).filter(
    (type) =>
      functionsOf(type).some((each) => group.includes(each)) ||
      nodes.some(
        (node) =>
          (node.kind === "name" && node.symbol === type.variable) ||
          ("type" in node &&
            type.struct?.record?.builtin === false &&
            recordOf(pointee(node.type)) === type.struct.record),
      ),
  );
}

function defineModule(revision: Revision, progress: Progress): void {
  progress.blocked = revision.attempt(() => {
    requirePortableModule(revision);
    if (moduleOf(revision).form === "hpy") return;
    const { python } = revision.configuration;
    if (isFreeThreaded(python)) refuse(`HPy 0.9 cannot be built for Python ${python}, which is free-threaded`);
    const hadDeadCode = dropDeadBranches(revision);
    const helpers = chooseHelperNames(revision);
    includeHpy(revision);
    convertModule(revision, helpers);
    insertHelpers(revision, helpers);
    progress.steps.push("Define the module with `HPy_MODINIT`, and set it up in `HPy_mod_exec`.");
    if (hadDeadCode) progress.steps.push("Drop the `#if` branches for Pythons that HPy does not run on.");
  });
}

function defineTypes(revision: Revision, progress: Progress, types: readonly TypeDefinition[]): void {
  for (const name of types.map(nameOf)) {
    const type = typesOf(revision).find((each) => nameOf(each) === name);
    if (!type || (type.api === "hpy" && !type.slots.some(({ api, name }) => api === "capi" && name === "tp_dealloc")))
      continue;
    const reason = revision.attempt(() => {
      const ported = revision.types(portType(revision, type, raceFixes(revision.configuration)));
      for (const each of ported) progress.legacyTypes.delete(nameOf(each));
      for (const { label } of ported.filter((each) => ownFlag(each, "BASETYPE") && ownFlag(each, "HAVE_GC")))
        revision.advice.add(
          `HPy never visits an instance's type, so a Python subclass of \`${label}\` that holds its own instance is never collected.`,
        );
      progress.steps.push(
        `Make ${listed(ported.map(({ label }) => label))} from an \`HPyType_Spec\`, with fields, traverse and destroy.`,
      );
    });
    if (reason) progress.legacyTypes.set(name, reason);
  }
}

function portBodies(revision: Revision, progress: Progress, mayLose: boolean, only?: readonly string[]): void {
  const { ported, legacy, kept } = portFunctions(revision, mayLose, only);
  progress.kept = kept;
  for (const [name, reason] of legacy) progress.legacyFunctions.set(name, reason);
  if (ported.length > 0)
    progress.steps.push(`Rewrite ${ported.length > 3 ? `${ported.length} functions` : listed(ported)} in HPy.`);
}

function purify(revision: Revision, progress: Progress, names: readonly string[]): void {
  const legacy = revision
    .types(names)
    .filter((type) => shapeOf(type) === "Legacy")
    .map(nameOf);
  for (const name of new Set(legacy)) revision.attempt(() => convertLegacyRows(revision, [name]));
  const pure = legacy.filter((name) => {
    const reason = revision.attempt(() => makePure(revision, name));
    if (reason) progress.hybridTypes.set(name, reason);
    return !reason;
  });
  if (pure.length > 0)
    progress.steps.push(
      `Take \`PyObject_HEAD\` and the legacy slots out of ${listed(revision.types(pure).map(({ label }) => label))}.`,
    );
}
