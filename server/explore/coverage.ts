import type { TranslationUnit } from "../../runtime/c";
import { type StackEntry, statementsOf } from "../../runtime/machine";
import type { Exploration, LineRange } from "../../runtime/report";

/** The lines of the user's C that any of several runs reached. */
export class Coverage {
  readonly #reached = new Map<string, Set<number>>();

  reach({ at, language }: StackEntry): void {
    if (language !== "c") return;
    const lines = this.#reached.get(at.file) ?? new Set();
    if (lines.size === 0) this.#reached.set(at.file, lines);
    lines.add(at.line);
  }

  /** Counts the lines on which a statement starts. A header's function that several units hold is counted once. */
  summary(units: readonly TranslationUnit[]): Pick<Exploration, "lines" | "linesReached" | "unreached"> {
    const counted = new Set<string>();
    const unreached: LineRange[] = [];
    let linesReached = 0;
    for (const definition of units.flatMap((unit) => unit.functions)) {
      let open: LineRange | undefined;
      for (const { at, function: name } of statementsOf(definition).sort((a, b) => a.at.line - b.at.line)) {
        const { file, line } = at;
        if (counted.has(`${line} ${file}`)) continue;
        counted.add(`${line} ${file}`);
        if (this.#reached.get(file)?.has(line)) {
          linesReached++;
          open = undefined;
          continue;
        }
        if (open?.file === file) unreached.pop();
        open = { file, function: name, line: open?.file === file ? open.line : line, endLine: line };
        unreached.push(open);
      }
    }
    return { lines: counted.size, linesReached, unreached };
  }
}
