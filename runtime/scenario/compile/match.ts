// A case keeps one stack slot for each name that it captures, and binds the names only once the whole pattern fits.
import type { Block, Pattern, Statements } from "../syntax/ast";
import { PythonSyntaxError } from "../syntax/error";
import { capturesOf } from "../syntax/patterns";
import type { CodeBuilder } from "./builder";
import type { Label } from "./code";
import { emitBranch, emitValues } from "./expressions";

function isWildcard({ kind, name, parts }: Pattern): boolean {
  return (kind === "capture" || kind === "star") && name === undefined && parts.length === 0;
}

function refuseIrrefutable(pattern: Pattern): void {
  if (pattern.kind !== "capture" && pattern.kind !== "or") return;
  const last = pattern.parts.at(-1);
  const what = pattern.name === undefined ? "wildcard" : `name capture '${pattern.name}'`;
  if (!last) throw new PythonSyntaxError(`${what} makes remaining patterns unreachable`, pattern);
  refuseIrrefutable(last);
}

/** Emits patterns that share one way out. A `height` counts the values above the slots, the subject included. */
class Attempt {
  /** By the height at which the attempt fails. */
  readonly #exits: Label[] = [];

  constructor(
    readonly code: CodeBuilder,
    readonly names: readonly string[],
  ) {}

  #exit(height: number): Label {
    while (this.#exits.length <= height) this.#exits.push(this.code.label());
    return this.#exits[height] ?? this.code.label();
  }

  /** Takes a truth value off the stack, which leaves it `height` high. */
  require(height: number): void {
    this.code.emit("branch", { when: false, to: this.#exit(height) });
  }

  /** Every failure goes on from here, with the stack cut to `height`. */
  placeFailure(height: number): void {
    for (let above = this.#exits.length - 1; above > height; above--) {
      this.code.place(this.#exit(above));
      this.code.emit("pop");
    }
    this.code.place(this.#exit(height));
  }

  /** Takes the subject off the stack. */
  match(pattern: Pattern, height: number): void {
    this.code.at(pattern, () => PATTERNS[pattern.kind](this, pattern, height));
  }

  capture(name: string | undefined, height: number): void {
    if (name !== undefined) this.code.emit("swap", height + 1 + this.names.indexOf(name));
    this.code.emit("pop");
  }

  /** Replaces the subject with its items, and matches each. */
  matchItems(parts: readonly Pattern[], height: number): void {
    const star = parts.findIndex(({ kind }) => kind === "star");
    const after = star < 0 ? undefined : parts.length - star - 1;
    this.code.emit("unpack", { before: star < 0 ? parts.length : star, after });
    for (const [at, part] of parts.entries()) this.match(part, height - 1 + parts.length - at);
  }

  requireLength(operator: "==" | ">=", length: number, height: number): void {
    this.code.emit("length");
    this.integer(length);
    this.code.emit("compare", operator);
    this.require(height);
  }

  /** For a tuple, or the `None` that stands for a mismatch. */
  requireFound(height: number): void {
    this.code.emit("copy", 1);
    this.code.none();
    this.code.emit("compare", "is not");
    this.require(height);
  }

  integer(value: number): void {
    this.code.emit("constant", { type: "int", value: BigInt(value) });
  }
}

type PatternEmitter = (attempt: Attempt, pattern: Pattern, height: number) => void;

function comparing(operator: "==" | "is"): PatternEmitter {
  return (attempt, { values }, height) => {
    emitValues(attempt.code, ...values);
    attempt.code.emit("compare", operator);
    attempt.require(height - 1);
  };
}

const PATTERNS: Readonly<Record<Pattern["kind"], PatternEmitter>> = {
  value: comparing("=="),
  singleton: comparing("is"),
  star: (attempt, { name }, height) => attempt.capture(name, height),
  capture(attempt, { parts, name }, height) {
    for (const part of parts) {
      attempt.code.emit("copy", 1);
      attempt.match(part, height + 1);
    }
    attempt.capture(name, height);
  },
  or(attempt, pattern, height) {
    const { code } = attempt;
    const matched = code.label();
    for (const part of pattern.parts) {
      if (part !== pattern.parts.at(-1)) refuseIrrefutable(part);
      if (capturesOf(part).sort().join() !== capturesOf(pattern).sort().join()) {
        throw new PythonSyntaxError("alternative patterns bind different names", pattern);
      }
      const alternative = new Attempt(code, attempt.names);
      code.emit("copy", 1);
      alternative.match(part, height + 1);
      code.emit("jump", matched);
      alternative.placeFailure(height);
    }
    code.emit("constant", { type: "False" });
    attempt.require(height);
    code.place(matched);
    code.emit("pop");
  },
  sequence(attempt, { parts }, height) {
    const { code } = attempt;
    const star = parts.find(({ kind }) => kind === "star");
    code.emit("matchKind", "Sequence");
    attempt.require(height);
    if (!star) attempt.requireLength("==", parts.length, height);
    else if (parts.length > 1) attempt.requireLength(">=", parts.length - 1, height);
    if (!parts.every(isWildcard) && !(star && isWildcard(star))) return attempt.matchItems(parts, height);
    // Beside `*_`, CPython asks only for the items that it needs.
    for (const [at, part] of parts.entries()) {
      if (isWildcard(part)) continue;
      code.emit("copy", 1);
      if (star && at > parts.indexOf(star)) {
        code.emit("length");
        attempt.integer(parts.length - at);
        code.emit("binary", "-");
      } else attempt.integer(at);
      code.emit("loadItem");
      attempt.match(part, height + 1);
    }
    code.emit("pop");
  },
  mapping(attempt, { values, parts, name }, height) {
    const { code } = attempt;
    code.emit("matchKind", "Mapping");
    attempt.require(height);
    if (parts.length > 0) attempt.requireLength(">=", parts.length, height);
    emitValues(code, ...values);
    code.emit("buildTuple", values.length);
    code.emit("matchKeys");
    attempt.requireFound(height + 2);
    attempt.matchItems(parts, height + 2);
    code.emit(name === undefined ? "pop" : "withoutKeys");
    attempt.capture(name, height);
  },
  instance(attempt, { values, parts, keywords }, height) {
    emitValues(attempt.code, ...values);
    attempt.code.emit("matchClass", { positional: parts.length - keywords.length, keywords });
    attempt.requireFound(height);
    attempt.matchItems(parts, height);
  },
};

export function emitMatch(code: CodeBuilder, node: Statements["match"], emitBody: (body: Block) => void): void {
  const end = code.label();
  const last = node.cases.at(-1);
  const fallback = node.cases.length > 1 && last && isWildcard(last.pattern) ? last : undefined;
  const tried = node.cases.filter((each) => each !== fallback);
  code.emit("beginMatch");
  emitValues(code, node.subject);
  for (const each of node.cases) {
    const { pattern, guard, body } = each;
    if (!guard && each !== last) refuseIrrefutable(pattern);
    const names = capturesOf(pattern);
    const repeated = names.find((name, at) => names.indexOf(name) !== at);
    if (repeated) throw new PythonSyntaxError(`multiple assignments to name '${repeated}' in pattern`, pattern);
    // The last pattern uses the subject up, so it may die before that case's guard runs.
    const keepsSubject = each !== fallback && each !== tried.at(-1);
    const [attempt, next] = [new Attempt(code, names), code.label()];
    if (each !== fallback) {
      for (const _ of names) code.none();
      code.emit(keepsSubject ? "copy" : "swap", names.length + 1);
      attempt.match(pattern, 1);
    }
    for (const name of names) code.access("store", name);
    if (guard) emitBranch(code, guard, false, next);
    if (keepsSubject) code.emit("pop");
    emitBody(body);
    code.emit("jump", end);
    attempt.placeFailure(0);
    for (const _ of names) code.emit("pop");
    code.place(next);
  }
  code.place(end);
}
