import type { Member, Node, Variable } from "../../../runtime/c";
import { ANY, type Facts, type Failure, type Id } from "./values";

/** What a place holds; or what an operation on one or two values gave, so that a test made twice agrees with itself. */
export interface Cell {
  readonly base: Id;
  readonly other?: Id;
  /** An offset from `base`, or the operation's name. */
  readonly key: number | string;
  readonly value: Id;
  readonly holder?: Member | Variable;
  /** This function put the value there. */
  readonly stored?: boolean;
}

export interface Pending {
  readonly failure: Failure;
  /** The code has tested for the failure, so it knows that it can happen. */
  readonly observed: boolean;
  /** Where its error value went into a calculation or a truth test. */
  readonly usedAt?: Node;
}

/** The decisions that lead to a state, latest first. */
export interface Trail {
  readonly node: Node;
  readonly step: "true" | "false" | "fails" | "jump";
  readonly previous: Trail | undefined;
}

/** What holds of the thread and the path as a whole. */
export interface Status {
  /** `entry`: as the caller left it. */
  readonly exception: Pending | "none" | "entry" | "unknown";
  /** What a helper has found the caller's exception to be. */
  readonly onEntry?: "set" | "clear";
  /** The worst that had to go wrong to get here. It outlives `PyErr_Clear`. */
  readonly mishap?: Failure["kind"];
  /** Open changes of attachment, innermost last: `D`etached, `R`eattached, `E`nsured; `?` when they cannot be followed. */
  readonly attachment: string;
  readonly sections: number;
  /** The call that made the last of those changes. */
  readonly attachedAt?: Node;
  /** The path rests on a guess, so nothing is reported on it. */
  readonly doubtful?: boolean;
  /** A reference was taken that could not be followed, and it may be the one that seems to be missing. */
  readonly surplus?: boolean;
  /** The instance's own state has been consulted, which may stand for "is it initialised?". */
  readonly guarded?: boolean;
}

export function cellKey(base: Id, key: number | string, other?: Id): string {
  return `${base}:${key}:${other ?? ""}`;
}

/** One group of paths that agree on ownership. */
export class State {
  constructor(
    public status: Status,
    /** The facts of the values that are the same on every path, until a path changes them. */
    private readonly roots: ReadonlyMap<Id, Facts>,
    readonly registers: Map<number, Id> = new Map(),
    readonly facts: Map<Id, Facts> = new Map(),
    readonly cells: Map<string, Cell> = new Map(),
    public trail: Trail | undefined = undefined,
  ) {}

  copy(): State {
    return new State(
      this.status,
      this.roots,
      new Map(this.registers),
      new Map(this.facts),
      new Map(this.cells),
      this.trail,
    );
  }

  of(id: Id): Facts {
    return this.facts.get(id) ?? this.roots.get(id) ?? ANY;
  }

  /** A parameter or constant that this path has stopped following. */
  isUnjudgedRoot(id: Id): boolean {
    return this.roots.get(id)?.reference?.source === "parameter" && !this.of(id).reference;
  }

  update(id: Id, changes: Partial<Facts>): void {
    this.facts.set(id, { ...this.of(id), ...changes });
  }

  set(changes: Partial<Status>): void {
    this.status = { ...this.status, ...changes };
  }

  note(node: Node, step: Trail["step"]): void {
    this.trail = { node, step, previous: this.trail };
  }

  get pending(): Pending | undefined {
    return typeof this.status.exception === "object" ? this.status.exception : undefined;
  }

  cell(base: Id, key: number | string, other?: Id): Cell | undefined {
    return this.cells.get(cellKey(base, key, other));
  }

  put(cell: Cell): void {
    this.cells.set(cellKey(cell.base, cell.key, cell.other), cell);
  }

  drop(cell: Cell): void {
    this.cells.delete(cellKey(cell.base, cell.key, cell.other));
  }

  /** The places at fixed offsets from a value. */
  placesIn(base: Id): readonly Cell[] {
    return [...this.cells.values()].filter((cell) => cell.base === base && typeof cell.key === "number");
  }
}
