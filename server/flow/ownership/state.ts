import type { Node } from "../../../runtime/c";
import { IdMap, MOST_SCANNED } from "./id-map";
import { ANY } from "./ranges";
import {
  completed,
  copyOf,
  type Facts,
  type Failure,
  type FailureKind,
  type Handover,
  type Holder,
  type Id,
  type Reference,
  type Whole,
} from "./values";

/** What a place holds; or what an operation on one or two values gave, so that a test made twice agrees with itself. */
export interface Cell {
  readonly base: Id;
  readonly other?: Id;
  /** An offset from `base`, or the operation's name. */
  readonly key: number | string;
  readonly value: Id;
  readonly holder?: Holder;
  /** This function put the value there. */
  readonly stored?: boolean;
  readonly storedAt?: Node;
}

export interface Pending {
  readonly failure: Failure;
  /** The code has tested for the failure, so it knows that it can happen. */
  readonly observed: boolean;
  /** Where its error value went into a calculation or a truth test. */
  readonly usedAt?: Node;
  /** Its null went into a variable, where a test of it would be expected. */
  readonly kept?: boolean;
  /** The path may be one that the failure rules out, so it is no evidence that the function succeeds with it. */
  readonly hearsay?: boolean;
  /** The untested failures of other paths, which were joined to this one once their error values were gone. */
  readonly others?: readonly Pending[];
}

/** The decisions that lead to a state, latest first. */
export interface Trail {
  readonly node: Node;
  readonly step: "true" | "false" | "fails" | "jump";
  readonly previous: Trail | undefined;
}

/** An owned reference that no later code can reach. It is reported at the path's next `goto` or `return`. */
export interface Loss {
  readonly reference: Reference;
  readonly trail: Trail | undefined;
}

/** What holds of the thread and the path as a whole. */
export interface Status {
  /** `entry`: as the caller left it. */
  readonly exception: Pending | "none" | "entry" | "unknown";
  /** What a helper has found the caller's exception to be; `assumed` to be clear once it has made a call that can fail. */
  readonly onEntry?: "set" | "clear" | "assumed";
  /** What had to go wrong to get here. It outlives `PyErr_Clear`. */
  readonly mishap?: FailureKind;
  /** Though the exception is `unknown`, nothing has happened since a call or a test showed it to be clear. */
  readonly isSettled?: boolean;
  /** A helper gave its error value without setting an exception. */
  readonly silent?: Handover;
  /** Open changes of attachment, innermost last: `D`etached, `R`eattached, `E`nsured; `?` when they cannot be followed. */
  readonly attachment: string;
  readonly sections: number;
  /** The call that made the last of those changes. */
  readonly attachedAt?: Node;
  /** The path rests on a guess, so nothing is reported on it. */
  readonly doubtful?: boolean;
  /** A reference was taken that could not be followed, and it may be the one that seems to be missing. */
  readonly surplus?: boolean;
  /** The same happened in a helper, which can reach only what is in memory or comes from helpers. */
  readonly calleeSurplus?: boolean;
  /** A bit for each parameter that the path may have written through. */
  readonly written?: number;
  /** The instance's own state has been consulted, which may stand for "is it initialised?". */
  readonly guarded?: boolean;
}

const NO_LOSSES: readonly Loss[] = [];
export const NOTHING_KNOWN = completed(ANY);

/** With every field present, for the reason that `completed` gives. */
export function restated(status: Status, changes?: Partial<Status>): Status {
  const copy: Whole<Status> = {
    exception: status.exception,
    onEntry: status.onEntry,
    mishap: status.mishap,
    silent: status.silent,
    attachment: status.attachment,
    sections: status.sections,
    attachedAt: status.attachedAt,
    doubtful: status.doubtful,
    surplus: status.surplus,
    calleeSurplus: status.calleeSurplus,
    guarded: status.guarded,
    written: status.written,
    isSettled: status.isSettled,
  };
  return Object.assign(copy, changes);
}

/** For the same reason. */
export function revised(
  { failure, observed, usedAt, kept, hearsay, others }: Pending,
  changes: Partial<Pending>,
): Pending {
  const copy: Whole<Pending> = { failure, observed, usedAt, kept, hearsay, others };
  return Object.assign(copy, changes);
}

/** The same place with another value, and in the shape of every other cell. */
export function refilled(
  { base, other, key, holder, storedAt }: Cell,
  value: Id,
  stored: boolean | undefined,
): Whole<Cell> {
  return { base, other, key, value, holder, stored, storedAt };
}

/** One group of paths that agree on ownership. */
export class State {
  trail: Trail | undefined = undefined;
  lost: readonly Loss[] = NO_LOSSES;

  constructor(
    public status: Status,
    /** The facts of the roots, until a path changes them. */
    readonly roots: ReadonlyMap<Id, Facts>,
    readonly registers: IdMap<Id> = new IdMap(),
    readonly facts: IdMap<Facts> = new IdMap(),
    /** In order of insertion. The list is replaced and never changed, so copies share it and a loop may drop from it. */
    public cells: readonly Cell[] = [],
  ) {}

  copy(): State {
    const copy = new State(this.status, this.roots, this.registers.copy(), this.facts.copy(), this.cells);
    copy.trail = this.trail;
    copy.lost = this.lost;
    return copy;
  }

  of(id: Id): Facts {
    const { facts } = this;
    const { keys } = facts;
    // Nothing is called more often, so the usual search is made here.
    const position = keys.length > MOST_SCANNED ? facts.positionOf(id) : keys.indexOf(id);
    if (position >= 0) return facts.values[position] as Facts;
    return (id < 0 ? this.roots.get(id) : undefined) ?? NOTHING_KNOWN;
  }

  update(id: Id, changes: Partial<Facts>): void {
    this.facts.set(id, Object.assign(copyOf(this.of(id)), changes));
  }

  set(changes: Partial<Status>): void {
    this.status = restated(this.status, changes);
  }

  note(node: Node, step: Trail["step"]): void {
    this.trail = { node, step, previous: this.trail };
  }

  get pending(): Pending | undefined {
    return typeof this.status.exception === "object" ? this.status.exception : undefined;
  }

  /** The pending failure, if the value is its error value and nothing has tested for it yet. */
  unnoticed(id: Id): Pending | undefined {
    const { pending } = this;
    return pending && !pending.observed && this.of(id).failure === pending.failure ? pending : undefined;
  }

  cell(base: Id, key: number | string, other?: Id): Cell | undefined {
    const position = positionIn(this.cells, base, key, other);
    return position < 0 ? undefined : this.cells[position];
  }

  put(given: Cell, value: Id = given.value): void {
    const cell = refilled(given, value, given.stored);
    const position = positionIn(this.cells, cell.base, cell.key, cell.other);
    const cells = this.cells.slice();
    cells[position < 0 ? cells.length : position] = cell;
    this.cells = cells;
  }

  drop({ base, key, other }: Cell): void {
    const position = positionIn(this.cells, base, key, other);
    if (position >= 0) this.cells = this.cells.toSpliced(position, 1);
  }

  /** The places at fixed offsets from a value. */
  placesIn(base: Id): readonly Cell[] {
    return this.cells.filter((cell) => cell.base === base && typeof cell.key === "number");
  }
}

function positionIn(cells: readonly Cell[], base: Id, key: number | string, other: Id | undefined): number {
  for (let position = 0, { length } = cells; position < length; position++) {
    const cell = cells[position] as Cell;
    if (cell.base === base && cell.key === key && cell.other === other) return position;
  }
  return -1;
}
