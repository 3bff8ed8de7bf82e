import { LimitReached } from "../../machine";
import type { Pattern } from "./pattern";

/** Whether the rest of the match succeeds from this position. */
type Rest = (at: number) => boolean;

const MAX_ATTEMPTS = 20_000_000;

/** A backtracking search of one text, split into characters. */
export class Matcher {
  /** Each group's start and end, or -1. */
  readonly marks: number[];
  attempts = 0;

  constructor(
    private readonly text: readonly string[],
    groups: number,
  ) {
    this.marks = new Array<number>(2 * groups + 2).fill(-1);
  }

  match(pattern: Pattern, at: number, rest: Rest): boolean {
    if (++this.attempts > MAX_ATTEMPTS) throw new LimitReached("A regular expression backtracks too much.");
    switch (pattern.kind) {
      case "character":
        return this.#accepts(pattern, at) && rest(at + 1);
      case "position":
        return pattern.accepts(this.text, at) && rest(at);
      case "sequence":
        return this.#sequence(pattern.parts, 0, at, rest);
      case "choice":
        return pattern.parts.some((part) => this.match(part, at, rest));
      case "group":
        return this.match(pattern.body, at, (end) => this.#marked(pattern.number, at, end, rest));
      case "backreference":
        return this.#again(pattern.number, at, rest);
      case "look":
        return this.#looks(pattern, at) !== pattern.negated && rest(at);
      case "repeat":
        return this.#repeat(pattern, 0, at, rest);
    }
  }

  #accepts(pattern: Pattern & { kind: "character" }, at: number): boolean {
    const character = this.text[at];
    return character !== undefined && pattern.accepts(character);
  }

  #sequence(parts: readonly Pattern[], index: number, at: number, rest: Rest): boolean {
    const part = parts[index];
    return part ? this.match(part, at, (end) => this.#sequence(parts, index + 1, end, rest)) : rest(at);
  }

  #marked(group: number, start: number, end: number, rest: Rest): boolean {
    const before = this.marks.splice(2 * group, 2, start, end);
    if (rest(end)) return true;
    this.marks.splice(2 * group, 2, ...before);
    return false;
  }

  #again(group: number, at: number, rest: Rest): boolean {
    const [start = -1, end = -1] = this.marks.slice(2 * group);
    const same = this.text.slice(start, end).every((character, offset) => this.text[at + offset] === character);
    return start >= 0 && same && rest(at + end - start);
  }

  #looks({ body, behind }: Pattern & { kind: "look" }, at: number): boolean {
    if (!behind) return this.match(body, at, () => true);
    for (let start = at; start >= 0; start--) if (this.match(body, start, (end) => end === at)) return true;
    return false;
  }

  #repeat(pattern: Pattern & { kind: "repeat" }, count: number, at: number, rest: Rest): boolean {
    const { min, max, lazy, body } = pattern;
    if (body.kind === "character") return this.#run(pattern, body, at, rest);
    const more = (): boolean =>
      count < max &&
      this.match(body, at, (end) =>
        end === at && count >= min ? rest(end) : this.#repeat(pattern, count + 1, end, rest),
      );
    if (count < min) return more();
    return lazy ? rest(at) || more() : more() || rest(at);
  }

  /** A run of single characters needs no recursion, however long it is. */
  #run(repeat: Pattern & { kind: "repeat" }, body: Pattern & { kind: "character" }, at: number, rest: Rest): boolean {
    let longest = 0;
    while (longest < repeat.max && this.#accepts(body, at + longest)) longest++;
    this.attempts += longest;
    for (let tried = 0; tried <= longest - repeat.min; tried++) {
      if (rest(at + (repeat.lazy ? repeat.min + tried : longest - tried))) return true;
    }
    return false;
  }
}
