// Between one run and the next, most edits are inside a body, so the simulator's worker keeps what it has parsed.
import { abiEvidenceOf, type ExtensionOptions, parseExtension } from "../../runtime/api";
import { type IncludeResolver, reparseExactly, type TranslationUnit } from "../../runtime/c";

/** A header that the parse looked for, as a test of whether other includes lead to the same file. */
type Search = (includes: IncludeResolver | undefined, texts: Map<string, string>) => boolean;

interface Entry {
  readonly unit: TranslationUnit;
  readonly flags: string;
  readonly abiEvidence: boolean;
  readonly searches: readonly Search[];
}

export class SimulatedUnits {
  #entries = new Map<string, Entry>();

  /** Units that equal freshly parsed ones. Those of any earlier call are changed or let go. */
  of(files: readonly ExtensionOptions[]): TranslationUnit[] {
    const earlier = this.#entries;
    this.#entries = new Map();
    return files.map((file) => {
      const known = earlier.get(file.source.path);
      const entry = known && update(known, file) ? known : parse(file);
      this.#entries.set(file.source.path, entry);
      return asNew(entry.unit);
    });
  }
}

/** A run keeps what it learns of a unit under that object, and expects it never to change. */
function asNew(unit: TranslationUnit): TranslationUnit {
  return { ...unit, errors: unit.errors, lookup: (name) => unit.lookup(name), macro: (name) => unit.macro(name) };
}

function parse(options: ExtensionOptions): Entry {
  const searches: Search[] = [];
  const noted =
    (how: "find" | "guess"): IncludeResolver["find"] =>
    (request) => {
      const found = options.includes?.[how]?.(request);
      searches.push((includes, texts) => {
        const now = includes?.[how]?.(request);
        if (now) texts.set(now.path, now.text);
        return now?.path === found?.path;
      });
      return found;
    };
  const includes = { forced: options.includes?.forced, find: noted("find"), guess: noted("guess") };
  const unit = parseExtension({ ...options, includes });
  return { unit, searches, flags: flagsOf(options), abiEvidence: abiEvidenceOf(unit) };
}

function flagsOf({ configuration, includes }: ExtensionOptions): string {
  return JSON.stringify([configuration, includes?.forced]);
}

/** False if it must be parsed afresh. */
function update({ unit, searches, flags, abiEvidence }: Entry, now: ExtensionOptions): boolean {
  const texts = new Map<string, string>();
  if (flags !== flagsOf(now) || !searches.every((holds) => holds(now.includes, texts))) return false;
  texts.set(now.source.path, now.source.text);
  const isUpdated = unit.files.every(({ path, text }) => {
    const edited = texts.get(path);
    return edited === text || (edited !== undefined && reparseExactly(unit, path, edited));
  });
  return isUpdated && abiEvidenceOf(unit) === abiEvidence;
}
