import type { Configuration } from "../../runtime/api";
import { type Item, spanOf, type Token, type TranslationUnit, tokenRange } from "../../runtime/c";
import { contains, type DisabledFix, type Location, type TextEdit } from "../../runtime/report";
import { functionsOf, initialisedModule, type Model, type ModuleDefinition, shapeOf } from "../model";
import type { ModuleVerdict, PortScope } from "../protocol/port";
import { refuse } from "../rewrite";
import { candidatesIn, chooseHelperNames, moduleOf, nameOf, Revision } from "../rewrite/port";
import { portModule, portPart, standingOf } from "./steps";
import { verdictOf } from "./verdict";

export interface ModulePort {
  readonly verdict: ModuleVerdict<Location>;
  /** Against the text that the model was built from. */
  readonly edits: readonly TextEdit[];
  /** If this port changes behaviour to reach the universal ABI: the one that stays hybrid instead. */
  readonly cautious?: () => ModulePort;
}

/** The modules that have an init function, and so a file to port. */
export function portableModules(model: Model): readonly ModuleDefinition[] {
  return model.modules.filter(({ init, unit }) => init && !unit.snippet);
}

/** Makes every step that can be made. It changes nothing: the caller applies the edits, or only reads the verdict. */
export function planModulePort(
  model: Model,
  module: ModuleDefinition,
  configuration: Configuration,
  mayLose: boolean = true,
): ModulePort {
  const [before, after] = [
    new Revision(model, module.unit, configuration),
    new Revision(model, module.unit, configuration),
  ];
  const progress = portModule(after, mayLose);
  const cautious = after.hasLost ? () => planModulePort(model, module, configuration, false) : undefined;
  return { verdict: verdictOf(before, after, module, progress), edits: after.edits(), cautious };
}

export interface Refactoring {
  readonly title: string;
  readonly edits: readonly TextEdit[];
  readonly losses: readonly string[];
  readonly module: Pick<ModuleVerdict<Location>, "name" | "file" | "now" | "reach">;
}

/** The port of a module, a type or a function as one edit, or the reason that there is none. */
export function refactor(
  model: Model,
  unit: TranslationUnit,
  configuration: Configuration,
  scope: PortScope,
): Refactoring | DisabledFix {
  const title =
    scope.kind === "module" ? "Port the module to HPy" : `Port \`${scope.name.replace(/.*\./, "")}\` to HPy`;
  const revision = new Revision(model, unit, configuration);
  const disabled = revision.attempt(() => {
    const { blocked, steps, hybrid, legacyFunctions } =
      scope.kind === "module" ? portModule(revision) : portPart(revision, scope);
    const [first] = [...legacyFunctions].map(([name, { reason }]) => `\`${name}\` stays legacy: ${reason}`);
    if (blocked || steps.length === 0) refuse(blocked ?? first ?? hybrid ?? "nothing is left to port");
  });
  if (disabled) return { title, disabled };
  const reach = standingOf(revision.unit) === "universal" ? "universal" : "hybrid";
  const module = { name: moduleOf(revision).name ?? "", file: unit.main.path, now: standingOf(unit), reach } as const;
  return { title, edits: revision.edits(), losses: [...revision.advice], module };
}

/** The scopes that hold a top-level item and still have something to port, narrowest first. */
export function scopesAt(
  model: Model,
  unit: TranslationUnit,
  configuration: Configuration,
  item: Item,
): readonly PortScope[] {
  if (standingOf(unit) === "universal") return [];
  const revision = new Revision(model, unit, configuration);
  const isLegacy =
    item.kind === "function" &&
    !initialisedModule(item) &&
    candidatesIn(revision, chooseHelperNames(revision)).has(item.symbol.name);
  const holds = (token: Token | undefined): boolean =>
    token !== undefined && contains(spanOf(item), spanOf(tokenRange(token)));
  const types = model.types.filter(
    (type) =>
      type.unit === unit &&
      shapeOf(type) === "Legacy" &&
      (holds(type.variable?.token) || holds(type.struct?.record?.token) || functionsOf(type).some((fn) => fn === item)),
  );
  return [
    ...(isLegacy ? [{ kind: "function", name: item.symbol.name } as const] : []),
    ...types.map((type) => ({ kind: "type", name: nameOf(type) }) as const),
    { kind: "module" },
  ];
}
