import { diffLines } from "diff";
import { type Configuration, type HpyAbi, parseExtension } from "../../../runtime/api";
import type { IncludeRequest, SourceText, TranslationUnit } from "../../../runtime/c";
import type { Fix, TextEdit } from "../../../runtime/report";
import { Model, type TypeDefinition } from "../../model";
import { applyEdits, Editor, type FixPlan } from "../editor";
import { Refusal, refuse } from "../refusal";

/**
 * One unit, edited in steps. Each step sees a fresh parse and model of what the last one left, so no step has to
 * foresee another's edits.
 */
export class Revision {
  model: Model;
  unit: TranslationUnit;
  /** What the user must know or do afterwards. */
  readonly advice = new Set<string>();
  /** Whether a step accepted a change of behaviour that it could have refused. */
  hasLost = false;
  readonly #original: TranslationUnit;
  readonly #others: readonly TranslationUnit[];
  #texts: Map<string, string>;

  constructor(
    model: Model,
    unit: TranslationUnit,
    readonly configuration: Configuration,
  ) {
    this.model = model;
    this.unit = unit;
    this.#original = unit;
    this.#others = model.program.units.filter((other) => other !== unit);
    this.#texts = new Map(unit.files.map(({ path, text }) => [path, text]));
  }

  /** Runs one step; false if it made no edit. */
  step(build: (editor: Editor) => void): boolean {
    const editor = new Editor(this.model.program);
    build(editor);
    return this.apply(editor.finish());
  }

  /** Makes edits that were worked out against the present model. */
  apply(edits: readonly TextEdit[]): boolean {
    if (edits.length === 0) return false;
    for (const path of new Set(edits.map(({ file }) => file))) {
      const inFile = edits.filter(({ file }) => file === path);
      const text = this.#texts.get(path) ?? refuse(`\`${path}\` would have to change too`);
      const sharer = this.#others.find(({ files }) => files.some((file) => file.path === path));
      if (sharer) refuse(`\`${baseName(path)}\` would change, and \`${baseName(sharer.main.path)}\` includes it too`);
      this.#texts.set(path, applyEdits(text, inFile));
    }
    this.#reread();
    return true;
  }

  /** Gives the means to undo every step that follows. */
  checkpoint(): () => void {
    const { model, unit } = this;
    const [texts, advice] = [new Map(this.#texts), [...this.advice]];
    return () => {
      this.model = model;
      this.unit = unit;
      this.#texts = new Map(texts);
      this.advice.clear();
      for (const each of advice) this.advice.add(each);
    };
  }

  /** Makes all of some steps, or none of them: then it gives the reason. */
  attempt(steps: () => void): string | undefined {
    const undo = this.checkpoint();
    try {
      steps();
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      undo();
      return error.message;
    }
  }

  /** The types that had these names, as they are now. */
  types(names: readonly string[]): readonly TypeDefinition[] {
    return names.map(
      (name) =>
        this.model.types.find((type) => type.unit === this.unit && type.name?.value === name) ??
        refuse(`the definition of \`${name}\` cannot be followed through the edit`),
    );
  }

  /** Whether a file of the extension other than this unit's own mentions the name. */
  isUsedElsewhere(name: string): boolean {
    return this.#others.some(
      (other) => this.model.program.belongTogether(other, this.unit) && other.tokens.some(({ text }) => text === name),
    );
  }

  edits(): readonly TextEdit[] {
    return this.#original.files.flatMap(({ path, text }) => lineEdits(path, text, this.#texts.get(path) ?? text));
  }

  /** The present text, as a build for that ABI reads it. */
  parseFor(abi: HpyAbi): TranslationUnit {
    const original = this.#original;
    const source = (path: string): SourceText => ({ path, text: this.#texts.get(path) ?? "" });
    const find = ({ name, from }: IncludeRequest): SourceText | undefined => {
      const earlier = original.inclusions.find((each) => each.name === name && each.first.spelling.file.path === from);
      return typeof earlier?.resolved === "object" ? source(earlier.resolved.path) : undefined;
    };
    const configuration = { ...this.configuration, abi };
    return parseExtension({
      source: source(original.main.path),
      configuration,
      includes: { find, forced: original.forced },
    });
  }

  #reread(): void {
    const before = problemCount(this.unit);
    this.unit = this.parseFor(this.configuration.abi === "cpython" ? "cpython" : "hybrid");
    if (problemCount(this.unit) > before) refuse("the code is written in a way that the edit would break");
    this.model = new Model([this.unit, ...this.#others]);
  }
}

/** Runs `revise` on the unit. If it refuses at any step, the fix is disabled with its reason. */
export function buildRevision(
  model: Model,
  unit: TranslationUnit,
  configuration: Configuration,
  { title, safe }: FixPlan,
  revise: (revision: Revision) => void,
): Fix {
  try {
    if (unit.snippet) refuse("a snippet does not show the whole module");
    const revision = new Revision(model, unit, configuration);
    revise(revision);
    const advice = [...revision.advice].join(" ");
    return { title, safe, edits: revision.edits(), ...(advice ? { advice } : {}) };
  } catch (error) {
    if (error instanceof Refusal) return { title, disabled: error.message };
    throw error;
  }
}

function baseName(path: string): string {
  return path.replace(/.*[\\/]/, "");
}

function problemCount(unit: TranslationUnit): number {
  return unit.functions.reduce((sum, { errors }) => sum + errors.length, unit.errors.length);
}

function lineEdits(file: string, before: string, after: string): readonly TextEdit[] {
  const edits: TextEdit[] = [];
  let offset = 0;
  for (const { added, removed, value } of before === after ? [] : diffLines(before, after)) {
    const end = added ? offset : offset + value.length;
    const last = edits.at(-1);
    const text = added ? value : "";
    if ((added || removed) && last?.end === offset) edits[edits.length - 1] = { ...last, end, text: last.text + text };
    else if (added || removed) edits.push({ file, start: offset, end, text });
    offset = end;
  }
  return edits;
}
