// Keeps track of who holds the few objects and blocks that a run's findings are about.
import type { Address, Machine, StackEntry } from "../../machine";
import type { Python } from "../../objects";
import type { Location, Note } from "../../report";
import type { Census } from "./census";

/** After this many looks that find nothing new, the gap between looks doubles each time. */
const EAGER_LOOKS = 8;
/** In allocations looked through. Past it, a finding names the owners that were seen so far. */
const BUDGET = 2_000_000;
/** The least that a look is charged, since it also goes through every handle that was ever opened. */
const LEAST_COST = 5_000;

export class Owners {
  /** For each subject, its holders by label: the one seen last comes last. */
  readonly #seen = new Map<Address, Map<string, Location>>();
  readonly #filesOfC = new Set<string>();
  #previous: StackEntry | undefined;
  #state = "";
  #idleLooks = 0;
  #linesToSkip = 0;
  #spent = 0;

  constructor(
    private readonly machine: Machine,
    private readonly py: Python,
    private readonly census: Census,
    subjects: Iterable<Address>,
  ) {
    for (const address of subjects) this.#seen.set(address, new Map());
  }

  /** Before each statement. */
  reach(entry: StackEntry): void {
    if (this.#spent >= BUDGET) return;
    const { memory } = this.machine;
    this.#spent += Math.max(0, this.#seen.size - 1);
    const live = [...this.#seen.keys()].filter((address) => memory.allocationAt(address)?.live);
    const state = live.map((address) => `${address} ${this.py.heap.find(address)?.refcount}`).join();
    if (state !== this.#state) this.#idleLooks = this.#linesToSkip = 0;
    this.#state = state;
    if (live.length > 0 && this.#linesToSkip-- <= 0) {
      this.#spent += Math.max(this.census.size, LEAST_COST);
      this.#idleLooks = this.#look(live, (this.#previous ?? entry).at) ? 0 : this.#idleLooks + 1;
      this.#linesToSkip = Math.floor(2 ** (this.#idleLooks - EAGER_LOOKS));
    }
    if (entry.language === "c") this.#filesOfC.add(entry.at.file);
    this.#previous = entry;
  }

  /** Its latest owner so far, after the latest in the user's C if that is another. */
  notesOn(subject: Address): Note[] {
    const isObject = this.machine.memory.allocationAt(subject)?.staleRule !== undefined;
    const seen = [...(this.#seen.get(subject) ?? [])];
    const noted = new Set([seen.findLast(([, at]) => this.#filesOfC.has(at.file)), seen.at(-1)]);
    return [...noted]
      .filter((owner) => owner !== undefined)
      .map(([label, at]) => ({ ...at, message: `${label} ${isObject ? "held" : "pointed to"} it` }));
  }

  /** Whether there is a new holder. One that does not know its own line gets that of the statement which just ran. */
  #look(live: readonly Address[], lastLine: Location): boolean {
    let isNew = false;
    const accounts = live.map((address) => this.census.accountOf(address));
    this.census.take(accounts);
    for (const { address, holders } of accounts) {
      const seen = this.#seen.get(address);
      for (const { kind, label, at } of holders) {
        if (!seen || kind === "interpreter") continue;
        const since = seen.get(label);
        isNew ||= !since;
        seen.delete(label);
        seen.set(label, at ?? since ?? lastLine);
      }
    }
    return isNew;
  }
}
