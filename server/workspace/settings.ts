import { resolve } from "node:path";
import { freeThreadedVersion, HPY_ABIS, type HpyAbi, PYTHON_VERSIONS, type PythonVersion } from "../../runtime/api";
import { RULE_TARGETS, type RuleId, TARGETS, type Target } from "../../runtime/report";
import { InputError, unknownName } from "./problems";

/** What one source of settings says: a file, the editor or the flags. Plain data, with absolute paths. */
export interface SettingsLayer {
  readonly target?: readonly (Target | "none")[];
  readonly select?: readonly RuleId[];
  readonly ignore?: readonly RuleId[];
  readonly python?: PythonVersion;
  readonly abi?: HpyAbi;
  readonly include?: readonly string[];
  readonly define?: readonly string[];
  readonly exclude?: { readonly folder: string; readonly patterns: readonly string[] };
  readonly "compile-commands"?: string;
  readonly path?: readonly string[];
}

/** All the layers together. */
export interface Settings {
  readonly targets: readonly Target[];
  readonly targetsNamed: boolean;
  /** Undefined means every rule. */
  readonly rules: readonly RuleId[] | undefined;
  readonly python: PythonVersion;
  readonly abi: HpyAbi | undefined;
  readonly include: readonly string[];
  readonly define: readonly string[];
  readonly exclude: SettingsLayer["exclude"];
  readonly compileCommands: string | undefined;
  readonly pythonPath: readonly string[];
}

export const RULE_IDS = Object.keys(RULE_TARGETS) as RuleId[];

const DEFAULT_PYTHON: PythonVersion = "3.11";

type Readers = { readonly [Key in keyof SettingsLayer]-?: (value: unknown, folder: string) => SettingsLayer[Key] };

const READERS: Readers = {
  target: (value) => {
    const targets = names(value).map((name) => oneOf("target", name, [...TARGETS, "none"] as const));
    if (targets.includes("none") && new Set(targets).size > 1)
      throw new InputError("`none` cannot go with another target");
    return targets;
  },
  select: (value) => names(value).map(readRuleId),
  ignore: (value) => names(value).map(readRuleId),
  python: (value) => {
    if (typeof value === "number")
      throw new InputError('put the version in quotes, as in "3.10": as a number, that is 3.1');
    return oneOf("Python version", text(value), PYTHON_VERSIONS);
  },
  abi: (value) => oneOf("ABI", text(value), HPY_ABIS),
  include: folders,
  define: (value) => texts(value).map(readDefine),
  exclude: (value, folder) => ({ folder, patterns: texts(value) }),
  "compile-commands": (value, folder) => resolve(folder, text(value)),
  path: folders,
};

export const SETTING_KEYS = Object.keys(READERS) as (keyof SettingsLayer)[];

export interface SettingProblem {
  readonly key: string;
  readonly message: string;
}

/** Keeps the values that are valid. Relative paths start at `folder`. */
export function readLayer(
  values: Readonly<Record<string, unknown>>,
  folder: string,
): { layer: SettingsLayer; problems: SettingProblem[] } {
  const layer: Record<string, unknown> = {};
  const problems: SettingProblem[] = [];
  for (const [key, value] of Object.entries(values)) {
    if (value === undefined) continue;
    try {
      layer[key] = READERS[oneOf("setting", key, SETTING_KEYS)](value, folder);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ key, message: error.message });
    }
  }
  return { layer, problems };
}

/** Later layers win. Include paths and macros add up, as they do for a compiler. */
export function mergeLayers(layers: readonly SettingsLayer[]): Settings {
  const merged: SettingsLayer = Object.assign({}, ...layers);
  const targets = (merged.target ?? ["hpy"]).filter((target) => target !== "none");
  const python = merged.python ?? DEFAULT_PYTHON;
  // Selecting a rule overrides a lower layer that ignores it.
  const lastChoice = layers.findLast((layer) => layer.select || layer.ignore);
  const ignored = lastChoice?.ignore ?? [];
  return {
    targets,
    targetsNamed: merged.target !== undefined,
    rules: lastChoice && (merged.select ?? RULE_IDS).filter((rule) => !ignored.includes(rule)),
    python: targets.includes("free-threaded") ? freeThreadedVersion(python) : python,
    abi: merged.abi,
    include: layers.toReversed().flatMap((layer) => layer.include ?? []),
    define: lastDefinitions(layers.flatMap((layer) => layer.define ?? [])),
    exclude: merged.exclude,
    compileCommands: merged["compile-commands"],
    pythonPath: merged.path ?? [],
  };
}

export function macroName(define: string): string {
  return /^\w*/.exec(define)?.[0] ?? "";
}

export function lastDefinitions(defines: readonly string[]): string[] {
  return [...new Map(defines.map((define) => [macroName(define), define])).values()];
}

export function readRuleId(name: string): RuleId {
  return oneOf("rule", name, RULE_IDS);
}

function readDefine(define: string): string {
  if (/^[A-Za-z_]\w*(\([^()]*\))?(=.*)?$/.test(define)) return define;
  throw new InputError(`\`${define}\` is not NAME or NAME=VALUE`);
}

function oneOf<Name extends string>(what: string, name: string, known: readonly Name[]): Name {
  const found = known.find((candidate) => candidate === name);
  if (found === undefined) throw new InputError(unknownName(what, name, known));
  return found;
}

function text(value: unknown): string {
  if (typeof value !== "string") throw new InputError("the value must be a string");
  return value.trim();
}

function texts(value: unknown): string[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  if (items.some((item) => typeof item !== "string")) throw new InputError("the value must be a list of strings");
  return items.map(text);
}

function names(value: unknown): string[] {
  return texts(value).flatMap((item) => item.split(/[\s,]+/).filter(Boolean));
}

function folders(value: unknown, folder: string): string[] {
  return texts(value).map((path) => resolve(folder, path.replaceAll("\\", "/")));
}
