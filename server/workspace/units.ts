import { abiEvidenceOf, familyOf, type PythonVersion, parseExtensionInSteps } from "../../runtime/api";
import { reparseBody, type TranslationUnit } from "../../runtime/c";
import type { Steps } from "../../runtime/report";
import type { Environment, FileContext } from "./environment";
import { kindOf } from "./paths";

/** Units that the last check did not use are kept up to this many tokens; the least recently used go first. */
const MAX_SPARE_TOKENS = 300_000;

const API_HEADERS = { capi: ["Python.h", "structmember.h"], hpy: ["hpy.h"] } as const;
const LOOKS_LIKE_API = /^_?H?Py[A-Z_]|^HPy$/;

/** Parses a file with the texts in `edited` in place of the current ones. */
export function* parseFile(
  environment: Environment,
  path: string,
  edited: ReadonlyMap<string, string> = new Map(),
  python?: PythonVersion,
): Steps<TranslationUnit> {
  const { documents } = environment;
  const { configuration, includes } = environment.contextOf(path);
  const options = {
    source: { path, text: edited.get(path) ?? documents.read(path) },
    configuration: python ? { ...configuration, python } : configuration,
    includes: includes.resolver((file) => edited.get(file) ?? documents.tryRead(file)),
    snippet: kindOf(path) === "snippet",
  };
  const unit = yield* parseExtensionInSteps(options);
  const implied = unreachedHeaders(unit);
  return implied.length === 0 ? unit : yield* parseExtensionInSteps({ ...options, implied });
}

/** A header read alone, or a file whose own header is missing, uses the API without ever including it. */
function unreachedHeaders(unit: TranslationUnit): string[] {
  if (unit.snippet || unit.inclusions.some(({ name }) => /(^|\/)(Python|hpy)\.h$/.test(name))) return [];
  const families = new Set(
    unit.tokens.filter(({ text }) => LOOKS_LIKE_API.test(text)).map(({ text }) => familyOf(text)),
  );
  return (["capi", "hpy"] as const).flatMap((family) => (families.has(family) ? API_HEADERS[family] : []));
}

/** What a body can change about how the whole file is read. */
function premisesOf(unit: TranslationUnit): string {
  return [abiEvidenceOf(unit), ...unreachedHeaders(unit)].join();
}

interface Entry {
  readonly context: FileContext;
  readonly unit: TranslationUnit;
  readonly premises: string;
}

/** The parsed form of each file, brought up to date when it is asked for. */
export class UnitCache {
  readonly #entries = new Map<string, Entry>();

  *get(environment: Environment, path: string): Steps<TranslationUnit> {
    const context = environment.contextOf(path);
    let entry = this.#entries.get(path);
    this.#entries.delete(path);
    if (entry?.context !== context || !update(entry, environment)) {
      const unit = yield* parseFile(environment, path);
      entry = { context, unit, premises: premisesOf(unit) };
    }
    this.#entries.set(path, entry);
    return entry.unit;
  }

  /** Lets old units go, but none of those in use, which the next keystroke would only parse again. */
  trim(inUse: readonly TranslationUnit[]): void {
    const spare = [...this.#entries].filter(([, { unit }]) => !inUse.includes(unit));
    let total = spare.reduce((sum, [, { unit }]) => sum + unit.tokens.length, 0);
    for (const [path, { unit }] of spare) {
      if (total <= MAX_SPARE_TOKENS) return;
      total -= unit.tokens.length;
      this.#entries.delete(path);
    }
  }
}

/** False if the unit must be parsed afresh. */
function update({ unit, premises }: Entry, { documents }: Environment): boolean {
  let edited = false;
  for (const file of unit.files) {
    const text = documents.tryRead(file.path);
    if (text === file.text) continue;
    if (text === undefined || !reparseBody(unit, file.path, text)) return false;
    edited = true;
  }
  return !edited || premisesOf(unit) === premises;
}
