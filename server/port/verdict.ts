// The verdict is read off a port that has been made in memory, so it promises nothing that the edits do not do.
import { spanOf, type TokenRange, type TranslationUnit, tokenRange } from "../../runtime/c";
import { type Location, locate } from "../../runtime/report";
import { gapCauseOf, hpyGaps } from "../flow/targets";
import {
  append,
  functionsOf,
  type Model,
  type ModuleDefinition,
  ownFlag,
  shapeOf,
  type TypeDefinition,
} from "../model";
import type { FunctionVerdict, ModuleVerdict, Obstacle, Reach, Standing, Verdict } from "../protocol/port";
import { candidatesIn, chooseHelperNames, nameOf, type Revision } from "../rewrite/port";
import { listed, type Progress, standingOf } from "./steps";

function placeOf(range: TokenRange | undefined): { at?: Location } {
  return range ? { at: locate(spanOf(range)) } : {};
}

function sentence(clause: string): string {
  return `${clause.replace(/^\w/, (first) => first.toUpperCase())}.`;
}

export function verdictOf(
  before: Revision,
  after: Revision,
  module: ModuleDefinition,
  made: Progress,
): ModuleVerdict<Location> {
  const { model, unit } = before;
  const progress = made.boldest?.progress ?? made;
  const legacy = candidatesIn(before, chooseHelperNames(before));
  const present = new Set(after.unit.functions.map(({ symbol }) => symbol.name));
  const functions = unit.functions
    .filter(({ symbol }) => legacy.has(symbol.name) && (present.has(symbol.name) || progress.blocked))
    .map(({ symbol: { name }, name: token }): FunctionVerdict<Location> => {
      const reason = progress.blocked ? "the module stays legacy" : made.legacyFunctions.get(name)?.reason;
      return { name, at: locate(spanOf(tokenRange(token))), ...(reason ? { reason } : {}) };
    });

  const gaps = gapObstacles(model, unit, made.boldest ?? after, progress);
  const types = model.types.filter((type) => type.unit === unit);
  const own = [...functionObstacles(unit, progress, gaps), ...keptObstacles(unit, progress)];
  const typeVerdicts = types.map((type) => typeVerdict(model, type, after, made, [...gaps, ...own]));
  const ofTypes = types.flatMap((type) => typeObstacle(type, progress, gaps) ?? []);
  const found = [...gaps, ...ofTypes, ...(progress.blocked ? [] : own)];
  const last = progress.blocked ?? progress.hybrid;
  const needsLast = last && (progress.blocked ? !gaps.some(({ isModuleState }) => isModuleState) : found.length === 0);
  const obstacles = [...(needsLast ? [{ message: sentence(last), functions: [] }] : []), ...found].map(published);
  const reach: Reach = progress.blocked ? "blocked" : standingOf(after.unit) === "universal" ? "universal" : "hybrid";
  return {
    name: module.name ?? "",
    file: unit.main.path,
    ...placeOf(module.init && tokenRange(module.init.name)),
    now: standingOf(unit),
    reach,
    obstacles: reach === "universal" ? [] : obstacles,
    losses: [...after.advice],
    next: nextStep(made.steps[0], reach, obstacles),
    types: typeVerdicts,
    functions,
    steps: made.steps,
  };
}

interface Cause extends Obstacle<Location> {
  readonly types?: readonly TypeDefinition[];
  readonly isModuleState?: boolean;
}

function published({ message, wayRound, at, functions }: Cause): Obstacle<Location> {
  return { message, ...(wayRound ? { wayRound } : {}), ...(at ? { at } : {}), functions };
}

function nextStep(step: string | undefined, reach: Reach, [first]: readonly Obstacle<Location>[]): string {
  if (step) return step;
  return reach === "universal"
    ? "Nothing is left to port."
    : (first?.wayRound ?? "Mend the first obstacle by hand, and port again.");
}

/** The functions that stay legacy because of these, or because one that does. */
function heldBy(progress: Progress, roots: readonly string[]): readonly string[] {
  const names = new Set(roots.filter((name) => progress.legacyFunctions.has(name)));
  for (const name of names)
    for (const [other, reason] of progress.legacyFunctions) if (reason.heldBy === name) names.add(other);
  return [...names];
}

/** What HPy has nothing for, and the port has not found a way round. */
function gapObstacles(
  model: Model,
  unit: TranslationUnit,
  after: Pick<Revision, "model" | "unit">,
  progress: Progress,
): readonly Cause[] {
  const left = new Set(
    hpyGaps(after.model).flatMap(({ cause, uses }) => (uses.some((use) => use.unit === after.unit) ? [cause.id] : [])),
  );
  return hpyGaps(model).flatMap(({ cause, uses: all }) => {
    const uses = all.filter((use) => use.unit === unit);
    if (!left.has(cause.id) || uses.length === 0) return [];
    const names = [...new Set(uses.map(({ name }) => name))];
    return {
      message: `HPy 0.9 has no ${cause.title}: the code uses ${listed(names.slice(0, 3))}${names.length > 3 ? ", among others" : ""}.`,
      wayRound: cause.wayRound,
      ...placeOf(uses[0]?.at),
      functions: heldBy(
        progress,
        uses.flatMap(({ fn }) => fn?.symbol.name ?? []),
      ),
      types: uses.flatMap(({ type }) => type ?? []),
      isModuleState: cause.id === "module-state",
    };
  });
}

/** One for each reason of a function's own that no gap and no type explains. */
function functionObstacles(unit: TranslationUnit, progress: Progress, gaps: readonly Cause[]): readonly Cause[] {
  const explained = new Set(gaps.flatMap(({ functions }) => functions));
  const roots = [...progress.legacyFunctions].filter(
    ([name, { reason, heldBy }]) =>
      !heldBy &&
      !explained.has(name) &&
      !(progress.legacyTypes.size > 0 && /stays (legacy|a static type)$/.test(reason)),
  );
  const byReason = new Map<string, string[]>();
  for (const [name, { reason }] of roots) append(byReason, reason, name);
  return [...byReason].map(([reason, names]) => {
    const fn = unit.functions.find(({ symbol }) => symbol.name === names[0]);
    const others =
      names.length > 1
        ? `, as ${names.length > 2 ? `do ${names.length - 1} more functions` : `does \`${names[1]}\``}`
        : "";
    return {
      message: `\`${names[0]}\` stays legacy${others}: ${reason}.`,
      ...placeOf(fn && tokenRange(fn.name)),
      functions: heldBy(progress, names),
    };
  });
}

/** One for each set of ported functions that go on using the same names, where no gap and no type explains it. */
function keptObstacles(unit: TranslationUnit, { kept }: Progress): readonly Cause[] {
  const byUsers = new Map<string, string[]>();
  for (const [name, users] of kept)
    if (!gapCauseOf(name) && !/^Py(Type_Ready|Module_AddType)$/.test(name) && unit.lookup(name)?.origin !== "user")
      append(byUsers, [...users].join(), name);
  return [...byUsers].map(([users, names]) => {
    const [first, ...others] = users.split(",");
    const fn = unit.functions.find(({ symbol }) => symbol.name === first);
    const who = others.length > 1 ? `\`${first}\` and ${others.length} more functions` : listed(users.split(","));
    return {
      message: `${who} still ${others.length > 0 ? "need" : "needs"} the C API, for ${listed(names)}.`,
      ...placeOf(fn && tokenRange(fn.name)),
      functions: [],
    };
  });
}

function typeObstacle(type: TypeDefinition, progress: Progress, gaps: readonly Cause[]): Cause | undefined {
  const [blocked, hybrid] = [progress.legacyTypes.get(nameOf(type)), progress.hybridTypes.get(nameOf(type))];
  const at = placeOf(type.variable && tokenRange(type.variable.token));
  if (blocked && !gaps.some(({ types }) => types?.includes(type))) {
    const message = blocked.startsWith(`\`${type.label}\``)
      ? `${blocked}.`
      : `\`${type.label}\` stays legacy: ${blocked}.`;
    return { message, ...at, functions: [], types: [type] };
  }
  // A type that waits only for its functions is no cause of its own.
  if (
    !hybrid ||
    (progress.legacyFunctions.size + progress.kept.size > 0 &&
      /^its `\w+` stays legacy$|beside the C API$/.test(hybrid))
  )
    return undefined;
  const wayRound = ownFlag(type, "BASETYPE")
    ? { wayRound: "If nothing subclasses it, take `Py_TPFLAGS_BASETYPE` out of its flags." }
    : {};
  return {
    message: `\`${type.label}\` keeps its \`PyObject_HEAD\`: ${hybrid}.`,
    ...wayRound,
    ...at,
    functions: [],
    types: [type],
  };
}

function typeVerdict(
  model: Model,
  type: TypeDefinition,
  after: Revision,
  progress: Progress,
  causes: readonly Cause[],
): Verdict<Location> {
  const name = nameOf(type);
  const reached = new Set(
    functionsOf(type)
      .flatMap((fn) => [...model.calls.reachableFrom(fn)])
      .map(({ symbol }) => symbol.name),
  );
  const reach: Reach =
    progress.blocked || progress.legacyTypes.has(name)
      ? "blocked"
      : progress.hybridTypes.has(name)
        ? "hybrid"
        : "universal";
  const own = typeObstacle(
    type,
    progress,
    causes.filter(({ wayRound }) => wayRound),
  );
  const shared = causes.filter(
    ({ types, functions }) => types?.includes(type) || functions.some((each) => reached.has(each)),
  );
  const obstacles = reach === "universal" ? [] : [...(own ? [own] : []), ...shared].map(published);
  const now: Standing = type.api === "capi" ? "c-api" : shapeOf(type) === "Legacy" ? "hybrid" : "universal";
  const step = progress.steps.find((each) => each.includes(`\`${type.label}\``));
  return {
    name,
    ...placeOf(type.variable && tokenRange(type.variable.token)),
    now,
    reach,
    obstacles,
    losses: [...after.advice].filter((loss) => loss.includes(`\`${type.label}\``)),
    next: progress.blocked ? "The module must be unblocked first." : nextStep(step, reach, obstacles),
  };
}
