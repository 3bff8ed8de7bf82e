// Adds to a run's trace what only the joined layers know: its threads, its findings, and who holds each object.
import { type Address, isStoryNote, type StackEntry } from "../../machine";
import type { PyAny } from "../../objects";
import type {
  EventKind,
  Finding,
  Holder,
  Location,
  Note,
  ObjectState,
  RunFinding,
  Timeline,
  TraceEvent,
} from "../../report";
import type { Run } from "../run";
import type { Account } from "./census";
import { Owners } from "./owners";

/** In allocations and objects that are checked for a change, and in references read. Past either, holders are no longer given. */
const CENSUS_BUDGET = { checked: 6_000_000, read: 50_000_000 } as const;
/** They are recorded after the count has risen and before the holder has the reference. */
const GAINS: ReadonlySet<EventKind> = new Set(["created", "retained"]);

export interface RecorderOptions {
  /** Gives each event its `changes`. */
  readonly holders?: boolean;
  /** The `subjects` of an earlier run of the same request. Their findings then say who owned them. */
  readonly subjects?: ReadonlySet<Address>;
}

interface Followed {
  readonly object: PyAny;
  readonly type: string;
  /** The state that the trace last gave for it. */
  told: ObjectState | undefined;
  account: Account | undefined;
}

export class Recorder {
  readonly findings: RunFinding[] = [];
  /** The object or block that each finding is about, if any. */
  readonly subjects = new Map<RunFinding, Address>();
  readonly #threadNames = new Map<number, string | undefined>([[0, "main"]]);
  readonly #followed = new Map<Address, Followed>();
  readonly #live = new Set<Followed>();
  readonly #owners: Owners | undefined;
  #settledSteps = 0;
  #spent = 0;
  #isOverBudget = false;

  constructor(
    private readonly run: Run,
    private readonly options: RecorderOptions,
  ) {
    const { machine, py, census } = run;
    const { subjects } = options;
    this.#owners = subjects && new Owners(machine, py, census, subjects);
    py.trace.watched = subjects;
    py.trace.onEvent = (kind, object) => this.#beforeEvent(kind, object);
    machine.onFinding((finding) => this.#found(finding));
    this.#followThreads();
  }

  /** Before each statement, if there are options. */
  reach(entry: StackEntry): void {
    this.#settle();
    this.#owners?.reach(entry);
  }

  finish(): Timeline {
    this.#settle();
    const { events, omitted } = this.run.py.trace;
    const threads = [...this.#threadNames].map(([id, name]) => ({ id, name: name ?? `thread ${id}` }));
    return { events, threads, ...(omitted > 0 && { omittedEvents: omitted }) };
  }

  #followThreads(): void {
    const { machine, py } = this.run;
    const { trace, threads } = py;
    machine.scheduler.listener = {
      started: (thread) => trace.recordOfThread("thread-started", `thread ${machine.thread.id} starts it`, thread),
      ended: (thread) => {
        this.#threadNames.set(thread.id, this.#threadNames.get(thread.id) ?? thread.lastReturn?.function);
        trace.recordOfThread("thread-ended", "the thread ends");
      },
      waits: (what) => trace.recordOfThread("waiting", `it waits for ${what}`),
    };
    machine.locks.onChange = (kind, name) => {
      if (machine.here()) trace.recordOfThread(kind, `it ${kind === "locked" ? "takes" : "releases"} ${name}`);
    };
    threads.onAttachment = (kind) => {
      if (machine.scheduler.threads.length === 1 && machine.here()?.language !== "c") return;
      const [withGil, without] = kind === "attached" ? ["takes", "attaches"] : ["releases", "detaches"];
      trace.recordOfThread(kind, threads.hasGil ? `it ${withGil} the GIL` : `it ${without}`);
    };
  }

  #beforeEvent(kind: EventKind, object: PyAny | undefined): void {
    const { scheduler } = this.run.machine;
    if (!object || scheduler.current.id !== 0) {
      for (const { id, frames } of scheduler.threads)
        this.#threadNames.set(id, this.#threadNames.get(id) ?? frames[0]?.describe().function);
    }
    this.#settle(GAINS.has(kind) ? object : undefined);
    if (!object) return;
    let followed = this.#followed.get(object.address);
    if (followed?.object !== object) {
      followed = { object, type: object.typeName, told: undefined, account: undefined };
      this.#followed.set(object.address, followed);
      this.#live.add(followed);
    }
    if (kind === "freed") this.#live.delete(followed);
  }

  /** Gives the last event its `changes`, now that what it began is done. */
  #settle(unready?: PyAny): void {
    const { py, census } = this.run;
    const { events } = py.trace;
    if (!this.options.holders || this.#settledSteps === events.length || this.#isOverBudget) return;
    const last = events.at(-1) as TraceEvent;
    this.#settledSteps = last.step;
    const ready: Followed[] = [];
    const accounts: Account[] = [];
    for (const followed of this.#live) {
      const { object } = followed;
      if (!object.alive || !object.header.live || object === unready) continue;
      followed.account ??= census.accountOf(object.address);
      ready.push(followed);
      accounts.push(followed.account);
    }
    if (ready.length === 0) return;
    this.#spent += census.size + 20 * ready.length;
    this.#isOverBudget = this.#spent > CENSUS_BUDGET.checked || census.effort > CENSUS_BUDGET.read;
    if (!this.#isOverBudget) census.take(accounts);
    const changes: ObjectState[] = [];
    for (const followed of ready) {
      const { object, type, told, account } = followed;
      const { count, holders } = account && !this.#isOverBudget ? account : { count: object.refcount, holders: [] };
      if (told?.count === count && readAlike(told.holders, holders) && last.object !== object.serial) continue;
      followed.told = { object: object.serial, type, count, holders };
      changes.push(followed.told);
    }
    if (changes.length > 0) events[events.length - 1] = { ...last, changes };
  }

  #found(finding: Finding): void {
    const { file, line, column, endLine, endColumn, rule, message } = finding;
    const subject = finding.related.find(isStoryNote)?.about;
    const followed = subject === undefined ? undefined : this.#followed.get(subject);
    const about = followed && { object: followed.object.serial, type: followed.type };
    const at = file ? { file, line, column, endLine, endColumn } : undefined;
    const step = this.run.py.trace.recordFinding(`${rule}: ${message}`, at, about);
    const related = subject === undefined ? finding.related : this.#storyOf(finding, subject);
    const told = { ...finding, related, step, ...(about && { object: about.object }) };
    this.findings.push(told);
    // Everything holds `None` and its kind, and a static variable has no owner.
    const { kind } = this.run.machine.memory.allocationAt(subject ?? 0) ?? {};
    const isShared = this.run.py.heap.find(subject ?? 0)?.header.permanent || kind === "static" || kind === "stack";
    if (subject !== undefined && !isShared) this.subjects.set(told, subject);
  }

  /** The finding's notes, with where its subject was made and who owned it. The finding's own line needs no note. */
  #storyOf(finding: Finding, subject: Address): Note[] {
    const notes = [...finding.related];
    const isNew = (place: Location): boolean => ![finding, ...notes].some((other) => isSamePlace(place, other));
    const made = notes.findIndex((note) => isStoryNote(note) && note.part === "made");
    const madeAt = made < 0 ? this.run.machine.memory.allocationAt(subject)?.madeAt : undefined;
    const added = [
      ...(madeAt && isNew(madeAt) ? [{ ...madeAt, message: "its object was made here" }] : []),
      ...(this.#owners?.notesOn(subject) ?? []).filter(isNew),
      ...this.run.py.heap.story(subject).filter((note) => isStoryNote(note) && note.part === "used" && isNew(note)),
    ];
    // The story of a handle or a field comes before that of its object.
    notes.splice((made < 0 ? notes.findLastIndex(isStoryNote) : made) + 1, 0, ...added);
    return notes
      .filter((note) => !(isStoryNote(note) && note.part !== "died" && isSamePlace(note, finding)))
      .map(({ file, line, column, endLine, endColumn, message }) => ({
        file,
        line,
        column,
        endLine,
        endColumn,
        message,
      }));
  }
}

function readAlike(one: readonly Holder[], other: readonly Holder[]): boolean {
  if (one === other) return true;
  return (
    one.length === other.length &&
    one.every(({ label, times, at }, index) => {
      const twin = other[index] as Holder;
      return label === twin.label && times === twin.times && at?.line === twin.at?.line;
    })
  );
}

function isSamePlace(one: Location, other: Location): boolean {
  return (
    one.file === other.file &&
    one.line === other.line &&
    one.column === other.column &&
    one.endColumn === other.endColumn
  );
}
