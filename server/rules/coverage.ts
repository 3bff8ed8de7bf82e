import { type FunctionDefinition, spanOf, type TranslationUnit, tokenRange } from "../../runtime/c";
import { compareNames, locate } from "../../runtime/report";
import { isGenerated } from "../model";
import type { FileCoverage } from "./contract";
import type { Owner } from "./rule";

type Skipped = FileCoverage["skipped"][number];

interface Tally {
  /** By name and offset, as a header's functions come once from each unit that includes it. */
  readonly functions: Set<string>;
  readonly skipped: Map<string, Skipped>;
}

/** Counts each file's functions, and lists those that were not checked in full. */
export class Coverage {
  readonly #files = new Map<string, Tally>();

  /** `checked` is false for a unit that has nothing to do with Python, whose syntax is not judged either. */
  add(unit: TranslationUnit, checked: boolean): void {
    for (const file of unit.files) if (!file.builtin) this.#tally(file.path);
    for (const fn of unit.functions) {
      const { file, start } = spanOf(tokenRange(fn.name));
      if (file.builtin || isGenerated(fn)) continue;
      this.#tally(file.path).functions.add(`${fn.symbol.name}:${start}`);
      if (checked) this.#skipIfBroken(unit, fn);
    }
    for (const item of unit.items) {
      if (item.kind !== "broken" || !item.definition) continue;
      const at = tokenRange(item.definition);
      const { file, start } = spanOf(at);
      if (file.builtin) continue;
      this.#tally(file.path).functions.add(`${item.definition.text}:${start}`);
      if (checked) this.skip({ label: item.definition.text, at }, item.reason, unit);
    }
    if (unit.incomplete) this.skip({ label: "(rest of file)", at: undefined }, unit.incomplete, unit);
    if (unit.script) this.#skipIfBroken(unit, unit.script);
  }

  /** `fallback` is the file to blame if the owner has no place. The first reason given for an owner stands. */
  skip(owner: Owner, reason: string, fallback: TranslationUnit): void {
    const [name, at] = "label" in owner ? [owner.label, owner.at] : [owner.symbol.name, tokenRange(owner.name)];
    const span = at && spanOf(at);
    const { file, line } = span && !span.file.builtin ? locate(span) : { file: fallback.main.path, line: 1 };
    const { skipped } = this.#tally(file);
    const key = `${name}:${line}`;
    if (!skipped.has(key)) skipped.set(key, { function: name, line, reason });
  }

  files(): readonly FileCoverage[] {
    return [...this.#files]
      .sort(([left], [right]) => compareNames(left, right))
      .map(([file, { functions, skipped }]) => ({
        file,
        functions: functions.size,
        skipped: [...skipped.values()].sort((left, right) => left.line - right.line),
      }));
  }

  #skipIfBroken(unit: TranslationUnit, fn: FunctionDefinition): void {
    const [error] = fn.errors;
    if (error) this.skip(fn, `line ${locate(spanOf(tokenRange(error.token))).line}: ${error.message}`, unit);
  }

  #tally(path: string): Tally {
    const tally = this.#files.get(path) ?? { functions: new Set(), skipped: new Map() };
    this.#files.set(path, tally);
    return tally;
  }
}
