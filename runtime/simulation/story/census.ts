// Says who holds an object, or points to a block. It changes nothing in the run, and redoes only what the run has changed.
import type { HpyRuntime } from "../../hpy";
import type { Address, Allocation, Machine } from "../../machine";
import { type PyAny, type Python, visitPointersInC } from "../../objects";
import type { Holder } from "../../report";
import { PyCell, ScriptFrame } from "../../scenario";
import type { DeclaredStructs } from "../declared-structs";
import { holderOf, pointerIn, referenceIn, summarise } from "./holders";
import { Referrers } from "./referrers";

const INTERPRETER: Holder = { kind: "interpreter", label: "the interpreter" };

/** What the census last found for one address. */
export class Account {
  /** For an object, they add up to its count. For another block, they are the pointers in C's memory. */
  holders: readonly Holder[] = [];
  object: PyAny | undefined = undefined;
  count = 0;
  /** The last look that asked for it. */
  look = 0;
  /** It has only holders whose changes are reported, and none has been. */
  isSettled = false;
  needsPointers = false;
  /** Its holders so far, while a look works on it. */
  found: Holder[] | undefined = undefined;

  constructor(readonly address: Address) {}

  /** How much of an object's count has no holder yet. A block may have any number of pointers to it. */
  get left(): number {
    if (!this.object) return Number.POSITIVE_INFINITY;
    return this.object.immortal ? 0 : this.count - (this.found?.length ?? this.count);
  }
}

export class Census {
  readonly #py: Python;
  readonly #referrers: Referrers;
  readonly #accounts = new Map<Address, Account>();
  #look = 0;
  /** The accounts that this look works on. */
  #open: Account[] = [];
  /** The frames' variables that cells stand for, in this look. */
  readonly #cells = new Map<PyAny, Holder>();

  constructor(
    private readonly machine: Machine,
    private readonly hpy: HpyRuntime,
    private readonly structs: DeclaredStructs,
  ) {
    this.#py = hpy.py;
    this.#referrers = new Referrers(machine, hpy.py, (target) => this.#doubt(this.#accounts.get(target) as Account));
  }

  /** How many allocations could hold something, at the last look. */
  get size(): number {
    return this.#referrers.size;
  }

  /** About how many references all the looks have read. */
  get effort(): number {
    return this.#referrers.effort;
  }

  accountOf(address: Address): Account {
    let account = this.#accounts.get(address);
    if (!account) {
      account = new Account(address);
      this.#accounts.set(address, account);
      this.#referrers.askAbout(address);
    }
    return account;
  }

  /** For any live object, at any statement. */
  holdersOf(object: PyAny): readonly Holder[] {
    const account = this.accountOf(object.address);
    this.take([account]);
    return account.holders;
  }

  /** Brings their `holders` up to date. Those of a settled account stay the same array. */
  take(accounts: readonly Account[]): void {
    const { memory } = this.machine;
    const { observer } = memory;
    memory.observer = undefined;
    try {
      this.#begin(accounts);
      this.#inFrames();
      this.#inHandles();
      if (this.#open.length < accounts.length || this.#open.some(({ left }) => left > 0)) this.#inHeap(accounts);
      for (const account of this.#open) account.holders = summarise(account.found ?? []);
    } finally {
      for (const account of this.#open) account.found = undefined;
      this.#open = [];
      memory.observer = observer;
    }
  }

  #begin(accounts: readonly Account[]): void {
    this.#look++;
    this.#referrers.update();
    for (const account of accounts) {
      const object = this.#py.heap.find(account.address);
      const count = object ? object.header.count >>> 0 : 0;
      account.look = this.#look;
      if (account.isSettled && account.object === object && account.count === count) continue;
      account.object = object;
      account.count = count;
      this.#doubt(account);
    }
  }

  #doubt(account: Account): void {
    if (account.found) return;
    account.isSettled = false;
    if (account.look !== this.#look) return;
    account.found = [];
    this.#open.push(account);
  }

  #wanted(address: Address): Account | undefined {
    const account = this.#accounts.get(address);
    return account?.look === this.#look ? account : undefined;
  }

  #add(object: PyAny | undefined, holder: () => Holder): void {
    const account = object && this.#wanted(object.address);
    if (!account) return;
    this.#doubt(account);
    account.found?.push(holder());
  }

  #inFrames(): void {
    if (this.#cells.size > 0) this.#cells.clear();
    for (const { frames } of this.machine.scheduler.threads)
      for (const frame of frames) if (frame instanceof ScriptFrame) this.#inFrame(frame);
    for (const { pending, temporaries, queuedReleases, thread } of this.#py.threads.all()) {
      this.#add(pending, () => ({ kind: "interpreter", label: "the error indicator" }));
      for (const value of queuedReleases)
        this.#add(value, () => ({ kind: "interpreter", label: `a release that is queued for thread ${thread.id}` }));
      for (const value of temporaries) this.#add(value, () => INTERPRETER);
    }
  }

  #inFrame({ code, variables, stack }: ScriptFrame): void {
    for (const { name, index, storage } of code.variables) {
      const value = variables[index];
      const holder = (): Holder => ({ kind: "variable", label: `the variable \`${name}\` of \`${code.name}\`` });
      if (value && storage !== "local") this.#cells.set(value, holder());
      else this.#add(value, holder);
    }
    for (const value of stack) this.#add(value, () => INTERPRETER);
  }

  #inHandles(): void {
    const { handles, fields, globals } = this.hpy;
    for (const table of [handles, fields, globals])
      for (const { object, owner, kind, label, at } of table.holdings(({ address }) => !!this.#wanted(address)))
        this.#add(object, () => holderOf(kind, label, owner, at));
  }

  #inHeap(accounts: readonly Account[]): void {
    const open = this.#open;
    this.#referrers.readObjects();
    for (const account of open) this.#inObjects(account);
    if (!accounts.some(({ needsPointers }) => needsPointers)) return;
    const known = open.length;
    this.#referrers.readPointers();
    for (const account of open.slice(known)) this.#inObjects(account);
    for (const account of open) this.#inC(account);
    for (const module of this.#referrers.modules) {
      const state = this.machine.memory.allocationAt(module.state);
      if (!state) continue;
      visitPointersInC(this.#py, state, (pointer, offset) =>
        this.#addPointer(this.#wanted(pointer), state, offset, module),
      );
    }
    for (const account of open) this.#inLocals(account);
  }

  #inObjects(account: Account): void {
    const { address, found = [] } = account;
    account.isSettled = found.length === 0 && account.left > 0;
    for (const { from } of this.#referrers.referencesTo(address)) {
      if (from.object instanceof PyCell) account.isSettled = false;
      found.push(this.#cells.get(from.object as PyAny) ?? referenceIn(from, address, this.#referrers));
    }
    account.needsPointers = account.left > 0;
  }

  #inC(account: Account): void {
    for (const { from, offset } of this.#referrers.pointersTo(account.address))
      this.#addPointer(account, from.block, offset, from.object);
    if (account.left > 0) account.isSettled = false;
  }

  /** A pointer in C's memory may be borrowed, so these explain only what is left of a count. */
  #addPointer(account: Account | undefined, block: Allocation, offset: number, whole: PyAny | undefined): void {
    if (!account || account.left <= 0 || block.base === account.address) return;
    if (block.kind !== "stack" || !account.object) account.found?.push(pointerIn(block, offset, whole, this.structs));
  }

  #inLocals({ object, left, found = [] }: Account): void {
    const unexplained = object ? left - (object.header.permanent ? object.pins : 0) : 0;
    if (unexplained <= 0) return;
    const taken = object?.ledger?.taken.filter((site) => site?.language === "c").slice(-unexplained) ?? [];
    for (const site of taken)
      found.push({ kind: "variable", label: `a reference that \`${site?.function}\` took`, at: site?.at });
    if (unexplained > taken.length) found.push({ ...INTERPRETER, times: unexplained - taken.length });
  }
}
